"""Turning users' files into reviews."""
