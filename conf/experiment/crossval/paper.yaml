# @package _global_
# The paper's comparison: 500 repeats of its 18 methods and RelRank.
review: cohen
repeats: 500

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      method: m1,m2,m3,m4,m5,m6,m7,m11,m21,m22,m23,m24,m25,m31,m32,m33,m34,m35,relrank
