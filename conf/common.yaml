# The help of every command. Nothing else of Hydra's is set here, as users' applications inherit it.
defaults:
  - _self_
  - batches: null  # For a method that has its own.

hydra:
  help:
    app_name: screensim ${hydra.job.name}
    template: |
      ${hydra.help.header}
      Usage: ${hydra.help.app_name} [-m] [KEY=VALUE ...]

        -m, --multirun      sweep over comma-separated values, as in method=elas_u4,m7
        --cfg job           show the settings and run nothing
        --config-dir DIR    also look in DIR for options and experiments
        --config-name NAME  start from your own NAME.yaml in that folder

      Options, chosen by GROUP=OPTION:

      $APP_CONFIG_GROUPS
      \${OVERRIDE_ALIASES}Settings, changed by KEY=VALUE:

      $CONFIG
