"""Fast simulation of active learning for abstract screening."""
