# Your own class: features=custom features._target_=my_module.MyClass features.parameter=value
_target_: ???
