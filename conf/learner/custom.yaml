# Your own class: learner=custom learner._target_=my_module.MyClass learner.parameter=value
_target_: ???
