"""Doing what the store lacks of a plan."""
