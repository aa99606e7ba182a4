"""The paper's repeated 2-fold cross-validation."""
