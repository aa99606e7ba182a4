"""Turning titles and abstracts into matrices."""
