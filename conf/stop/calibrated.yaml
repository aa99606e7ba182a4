# Calibrated on other reviews. `calibration` is a file from `screensim calibrate`, or a folder of them.
_target_: screensim.strategies.stopping.calibrated.Calibrated
target: 0.95
calibration: null
