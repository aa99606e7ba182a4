# Fires when one of the rules fires. Choose them with 'rules@stop.rules=[knee,budget]'.
defaults:
  - _self_
  - /rules@rules: [hypergeometric, budget]

_target_: screensim.strategies.stopping.combined.AnyOf
target: 0.95
