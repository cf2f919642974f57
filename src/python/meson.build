if python.get_variable('Py_GIL_DISABLED', 0) == 1
  error('opgen does not support free-threaded Python; use the ordinary build of this version')
endif

dlpack_h = run_command(find_header, 'apache-tvm-ffi', 'dlpack/dlpack.h', check: true)
python.extension_module('_native',
  'native/arguments.c',
  'native/arrays.c',
  'native/autograd.c',
  'native/call.c',
  'native/frameworks.c',
  'native/lazy.c',
  'native/measure.c',
  'native/module.c',
  'native/numbers.c',
  'native/outputs.c',
  'native/queues.c',
  'native/refuse.c',
  'native/table.c',
  'native/xla.c',
  c_args: ['-isystem', dlpack_h.stdout().strip()],
  include_directories: runtime_includes,
  link_with: runtime,
  limited_api: '3.11',
  install: true,
  install_rpath: '$ORIGIN/lib',
  subdir: 'opgen',
)

python.install_sources('_opgen_setuptools.py')
install_subdir('opgen', install_dir: python.get_install_dir(), exclude_directories: [
  '__pycache__', '_build/__pycache__', '_jax/__pycache__', '_torch/__pycache__',
])
