"""Running many replays and storing their results."""
