# Three quarters are screened, or there is a knee and enough has been found.
_target_: screensim.strategies.stopping.rules.Budget
target: 0.95
