"""What a user swaps: learners, queries, stopping rules and outlier filters. Knows arrays only."""
