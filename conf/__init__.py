"""Hydra configuration: one YAML file for each option of each group."""
