"""Figures and the HTML report. Knows result tables only."""
