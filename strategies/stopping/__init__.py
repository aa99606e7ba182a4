"""Stopping rules. Each says when to stop from what has been screened so far."""
