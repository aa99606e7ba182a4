# Fires when all the rules hold at once. Choose them with 'rules@stop.rules=[knee,budget]'.
defaults:
  - _self_
  - /rules@rules: [consecutive, fixed_share]

_target_: screensim.strategies.stopping.combined.AllOf
target: 0.95
