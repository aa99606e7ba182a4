"""From settings to a checked plan: its setups, and a job for each review."""
