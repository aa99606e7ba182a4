# Your own class: query=custom query._target_=my_module.MyClass query.parameter=value
_target_: ???
