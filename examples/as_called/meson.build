# With opgen on the PATH, or as a subproject: meson setup build && ninja -C build && build/blend
project('blend', 'cpp', 'cuda')
cuda = dependency('cuda')

callers = static_library('callers', 'main.cpp', dependencies: cuda)
instances = custom_target(input: ['kernels.def', callers], output: 'ops-instances-kernels.cu',
  command: [find_program('opgen'), '--standalone', '-o', '@OUTDIR@', '--objects', '@INPUT@'])
executable('blend', instances, objects: callers.extract_all_objects(recursive: true), dependencies: cuda)
