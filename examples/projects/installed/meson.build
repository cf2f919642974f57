# With opgen installed, where PATH and pkg-config find it.
project('app', 'c', 'cpp', 'cuda', default_options: ['buildtype=release'])

recipe = dependency('opgen-build')
built = []
foreach name : ['dsp', 'stats', 'own']
  opgen = [find_program('opgen'), '--prefix', name, files(f'../@name@.def')]
  outputs = run_command(opgen, '--outputs', check: false)
  assert(outputs.returncode() == 0, outputs.stderr())
  inputs = run_command(opgen, '--inputs', check: true).stdout().splitlines()
  run_command('true', inputs, check: true) # so that a change to one of them reconfigures
  sources = custom_target(output: outputs.stdout().splitlines(), depend_files: inputs,
                          command: [opgen, '-o', '@OUTDIR@'])
  operators = []
  instances = []
  foreach file : sources.to_list()
    is_instance = file.full_path().split('/')[-1].startswith(name + '-instances-')
    instances += is_instance ? file : []
    operators += is_instance ? [] : file
  endforeach
  library = shared_library(name, operators, dependencies: recipe, include_directories: '..',
                           cuda_args: recipe.get_variable('cuda_flags').split())
  built += declare_dependency(sources: sources[0], link_with: library)
endforeach
executable('app', '../app.c', dependencies: [built, dependency('opgen')])

headers = dependency('opgen').partial_dependency(compile_args: true)
own = static_library('own_instances', instances, dependencies: headers, include_directories: '..',
                     cuda_args: recipe.get_variable('instances_flags').split(), pic: true)
executable('caller', '../caller.cpp', sources[0], link_with: own, dependencies: headers,
           include_directories: '..')
