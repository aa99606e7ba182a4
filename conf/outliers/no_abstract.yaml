_target_: screensim.strategies.outliers.PoolFilter
detector: no_abstract
action: last  # first, last or never
