_target_: screensim.strategies.outliers.PoolFilter
detector: distance
action: last  # first, last or never
share: 0.05
