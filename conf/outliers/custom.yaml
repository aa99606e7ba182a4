# Your own class: outliers=custom outliers._target_=my_module.MyClass outliers.parameter=value
_target_: ???
