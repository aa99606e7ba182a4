_target_: screensim.strategies.outliers.PoolFilter
detector: isolation_forest
action: last  # first, last or never
share: 0.05
