if python.get_variable('Py_GIL_DISABLED', 0) == 1
  error('opgen does not support free-threaded Python; use the ordinary build of this version')
endif

dlpack_h = run_command(find_header, 'apache-tvm-ffi', 'dlpack/dlpack.h', check: true)
python.extension_module('_native',
  'native/arguments.c',
  'native/arrays.c',
  'native/call.c',
  'native/frameworks.c',
  'native/lazy.c',
  'native/module.c',
  'native/numbers.c',
  'native/outputs.c',
  'native/queues.c',
  'native/refuse.c',
  'native/table.c',
  c_args: ['-isystem', dlpack_h.stdout().strip()],
  include_directories: runtime_includes,
  link_with: runtime,
  limited_api: '3.11',
  install: true,
  install_rpath: '$ORIGIN/lib',
  subdir: 'opgen',
)

python.install_sources(
  'opgen/__init__.py',
  'opgen/__main__.py',
  'opgen/_build.py',
  'opgen/_fingerprint.py',
  'opgen/_framework.py',
  'opgen/_frameworks.py',
  'opgen/_generator.py',
  'opgen/_jax.py',
  'opgen/_lazy.py',
  'opgen/_library.py',
  'opgen/_native.pyi',
  'opgen/_ninja.py',
  'opgen/_numpy.py',
  'opgen/_operator.py',
  'opgen/_signature.py',
  'opgen/_table.py',
  'opgen/_toolchain.py',
  'opgen/_torch.py',
  'opgen/py.typed',
  subdir: 'opgen',
)
