# Extrapolates the rate of finds: hyperbolic, exponential or power_law.
_target_: screensim.strategies.stopping.point_process.PointProcess
target: 0.95
alpha: 0.05
rate: hyperbolic
