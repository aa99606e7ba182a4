# Screened records that are atypical stay out of the fit.
_target_: screensim.strategies.outliers.TrainingFilter
detector: lof
share: 0.05
