"""From Hydra overrides to checked settings and built strategies."""
