# Hydra's own settings, for every command. Results go to `out` alone.
defaults:
  - _self_
  - override /hydra/hydra_logging: none

hydra:
  output_subdir: null
  sweep:
    dir: ${out}/launcher
    subdir: .
  help:
    app_name: screensim ${hydra.job.config_name}
    template: |
      ${hydra.help.header}
      Usage: ${hydra.help.app_name} [-m] [KEY=VALUE ...]

        -m, --multirun    sweep over comma-separated values, as in method=elas_u4,m7
        --cfg job         show the settings and run nothing
        --config-dir DIR  also look in DIR for options and experiments

      Options, chosen by GROUP=OPTION:

      $APP_CONFIG_GROUPS
      Settings, changed by KEY=VALUE:

      $CONFIG
