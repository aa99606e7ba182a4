"""The compiled optimisers behind the learners."""
