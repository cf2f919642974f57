# With opgen on the PATH, or as a subproject: meson setup build && ninja -C build && build/blend
project('blend', 'cpp', 'cuda')
cuda = dependency('cuda')

opgen = [find_program('opgen'), '--standalone', files('kernels.def')]
options = [] # from any arch(...) and flags(...)
foreach line : run_command(opgen, '--manifest', check: true).stdout().splitlines()
  options += line.startswith('file-option ') ? line.split(' ')[2] : []
endforeach
callers = static_library('callers', 'main.cpp', dependencies: cuda)
instances = custom_target(input: callers, output: 'ops-instances-kernels.cu',
                          command: [opgen, '-o', '@OUTDIR@', '--objects', '@INPUT@'])
executable('blend', instances, objects: callers.extract_all_objects(recursive: true),
           cuda_args: options, dependencies: cuda)
