# Every record stays in the pool and in the fit.
