# Calibrated on other reviews. `calibration` is a file from `screensim calibrate`, or a folder of them.
# Without one it uses ours, which holds for any target from 0.8 to 1.
_target_: screensim.strategies.stopping.calibrated.Calibrated
target: 0.95
calibration: null
