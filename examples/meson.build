libm = meson.get_compiler('c').find_library('m', required: false)
example_options = {
  'dependencies': [dependencies['ops'], dependencies['my']],
  'build_by_default': false,
  'implicit_include_directories': false, # or a built program could stand in for a system header
}
examples = [executable('demo', 'demo.c',
  dependencies: [dependencies['train'], libm],
  build_by_default: false,
)]
foreach name : ['distances', 'every_pair', 'named_body']
  examples += executable(name, name + '.cpp', kwargs: example_options)
endforeach

examples += executable('mixed_types', 'mixed_types.cpp',
  kwargs: example_options + {'dependencies': dependencies['mixed']},
)

if has_cuda
  foreach file : ['blend.cpp', 'attend.cpp', 'distance.cpp', 'launch.cu']
    examples += executable(fs.stem(file), 'instances' / file,
      cuda_args: rules['gencode'],
      kwargs: example_options + {'dependencies': dependencies['own_instances']},
    )
  endforeach
  foreach name : ['atomics', 'function_pointer', 'lambda', 'switch', 'thrust']
    examples += executable(name, name + '.cu',
      cuda_args: rules['gencode'] + ['--extended-lambda'],
      kwargs: example_options,
    )
  endforeach
  examples += executable('child_grid', 'child_grid.cu',
    cuda_args: rules['gencode'] + ['-rdc=true'],
    link_args: rules['gencode'] + ['-rdc=true'],
    kwargs: example_options,
  )
endif
alias_target('examples', examples)
