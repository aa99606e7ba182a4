"""Judging stopping rules on screening orders."""
