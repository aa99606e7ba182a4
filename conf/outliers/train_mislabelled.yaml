# Screened records stay out of the fit if, when picked, they scored this far on the wrong side of 0.
_target_: screensim.strategies.outliers.TrainingFilter
margin: 0.5
