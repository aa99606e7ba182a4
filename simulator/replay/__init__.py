"""One replay of one review, and its metrics."""
