# Your own class: stop=custom stop._target_=my_module.MyClass stop.parameter=value
_target_: ???
