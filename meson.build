project('opgen', 'c', 'cpp',
  version: '0.1.0',
  meson_version: '>=1.7', # earlier ones miss header changes under nvcc
  default_options: [
    'buildtype=release',
    'b_ndebug=if-release',
    'default_library=both',
    'pkgconfig.relocatable=true',
    'warning_level=2',
    'c_std=c11',
    'cpp_std=c++17',
    'cuda_std=c++17',
  ],
)

fs = import('fs')
add_project_arguments('-D_XOPEN_SOURCE=700', language: 'c')
is_wheel = get_option('wheel')
has_cuda = not is_wheel and add_languages('cuda', required: get_option('cuda'), native: false)
is_on_demand = has_cuda and get_option('kernels') == 'on_demand'

# A wheel is a small installation inside the Python package. A subproject installs only what runs.
with_tools = not meson.is_subproject()
dirs = {}
if is_wheel
  python = import('python').find_installation(pure: false)
  package_dir = python.get_install_dir() / 'opgen'
endif
foreach dir, in_wheel : {'bin': 'bin', 'lib': 'lib', 'include': 'include', 'data': 'share'}
  dirs += {dir: is_wheel ? package_dir / in_wheel : get_option(dir + 'dir')}
endforeach

# Each list becomes a library, named by its prefix. Tests and examples assume the shipped list.
prefix = get_option('ops_prefix')
lists = is_wheel or get_option('ops') == '' ? {} : {prefix: get_option('ops')}
foreach pair : get_option('more_ops')
  name = pair.split('=')[0]
  assert(pair.split('=').length() == 2, f'more_ops holds PREFIX=FILE pairs, and not @pair@')
  assert(name not in lists, f'two lists have the prefix @name@')
  lists += {name: pair.split('=')[1]}
endforeach
wanted = lists.keys()
is_shipped_list = with_tools and lists == {'ops': 'ops.def'}
with_tests = get_option('tests') and is_shipped_list
lists += not is_shipped_list ? {} : {
  'my': 'examples/examples.def',
  'train': 'examples/demo.def',
  'mixed': 'examples/mixed.def',
  'model': 'examples/model.def',
  'pic': 'examples/particles.def',
  'sparse': 'examples/sparse.def',
  'own': 'examples/instances/instances.def',
}
lists += with_tests ? {'probe': 'tests/lists/probe.def', 'order': 'tests/lists/order.def'} : {}

wanted_architectures = has_cuda ? get_option('gpu_arch') : []
if wanted_architectures == ['native']
  wanted_architectures = []
  smi = find_program('nvidia-smi', required: false)
  if smi.found()
    query = run_command(smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
    foreach found : query.returncode() == 0 ? query.stdout().replace('.', '').split() : []
      wanted_architectures += found in wanted_architectures ? [] : [found]
    endforeach
  endif
endif
without_cuda = '-Dcuda=disabled does without'

subdir('gen')

summary('CUDA', has_cuda, bool_yn: true)
linking_args = []
if has_cuda
  oldest = rules['oldest-cuda'][0]
  found = meson.get_compiler('cuda').version()
  assert(found.version_compare('>=' + oldest),
         f'opgen needs CUDA @oldest@ or later, and nvcc is @found@; @without_cuda@')
  linking_args = found.version_compare('>=' + rules['linking-cuda'][0]) ? rules['linking'] : []
  summary('GPU architectures', rules['architecture'], list_sep: ', ')
  if wanted_architectures.length() == 0
    message('No GPU found: building for one whose code later GPUs run too. -Dgpu_arch chooses.')
  endif
endif

subdir('src')

runtime = library('opgen', runtime_sources,
  c_args: runtime_args,
  include_directories: runtime_includes,
  dependencies: [openmp, dependency('threads'), dependency('dl'),
                 meson.get_compiler('c').find_library('m')],
  gnu_symbol_visibility: 'hidden',
  override_options: speed_options,
  soversion: 0,
  install: true,
  install_dir: dirs['lib'],
)

libraries = {}
dependencies = {}
foreach name, files : generated
  libraries += {name: library(name, files['sources'],
    c_args: rules['c'],
    cpp_args: rules['cpp'] + cpu_speed_args + files['args'] + cuda_headers,
    cuda_args: rules['gencode'] + rules['cuda'] + files['cuda_args'],
    include_directories: runtime_includes,
    implicit_include_directories: false,
    link_with: [planner, runtime],
    link_args: '-Wl,--version-script=' + exports,
    override_options: generated_options,
    build_by_default: name in wanted,
    install: name in wanted,
    install_rpath: '$ORIGIN',
  )}
  dependencies += {name: declare_dependency(
    sources: files['headers'],
    compile_args: files['args'] + list_flags,
    include_directories: runtime_includes,
    link_with: [libraries[name], runtime],
  )}
  meson.override_dependency(name, dependencies[name])
endforeach
if has_cuda
  subdir('src/instances')
endif

if with_tools
  subdir('src/package')
endif
if is_wheel
  subdir('src/python')
endif
if is_shipped_list
  subdir('examples')
endif
if with_tests
  subdir('tests')
  subdir('bench')
endif
