"""Hydra's groups and experiments."""

from hydra.core.config_store import ConfigStore

from screensim.simulator.config.schema import CrossvalConfig, SimulateConfig

# Hydra imports this package to search it, so a user's own application finds the schemas too.
ConfigStore.instance().store("simulate_schema", SimulateConfig, replace=True)
ConfigStore.instance().store("crossval_schema", CrossvalConfig, replace=True)
