project('opgen', 'c', 'cpp',
  version: '0.1.0',
  meson_version: '>=1.7', # earlier ones miss header changes under nvcc
  default_options: [
    'buildtype=release',
    'b_ndebug=if-release',
    'warning_level=2',
    'c_std=c11',
    'cpp_std=c++17',
    'cuda_std=c++17',
  ],
)

fs = import('fs')
add_project_arguments('-D_XOPEN_SOURCE=700', language: 'c')
has_cuda = add_languages('cuda', required: get_option('cuda'), native: false)

# Each list becomes a library, named by its prefix. Tests and examples assume the shipped list.
prefix = get_option('ops_prefix')
is_shipped_list = get_option('ops') == 'ops.def' and prefix == 'ops'
with_tests = get_option('tests') and is_shipped_list
lists = {prefix: meson.project_source_root() / get_option('ops')}
if is_shipped_list
  lists += {'my': meson.project_source_root() / 'examples/examples.def'}
endif
if with_tests
  lists += {'probe': meson.project_source_root() / 'tests/lists/probe.def'}
endif

subdir('src')
subdir('gen')

runtime = library('opgen', runtime_sources,
  c_args: runtime_args,
  include_directories: runtime_includes,
  dependencies: runtime_dependencies,
  gnu_symbol_visibility: 'hidden',
  soversion: 0,
)

libraries = {}
foreach name, files : generated
  library = library(name, files['headers'], files['host'], has_cuda ? files['gpu'] : [],
    c_args: table_args,
    cpp_args: body_cpp_args + files['include_args'],
    kwargs: has_cuda ? {'cuda_args': body_cuda_args + files['include_args']} : {},
    include_directories: runtime_includes,
    implicit_include_directories: false,
    gnu_symbol_visibility: 'hidden',
    link_with: [planner, runtime],
    link_args: '-Wl,--version-script=' + files['exports'].full_path(),
    link_depends: files['exports'],
    build_by_default: name == prefix,
  )
  libraries += {name: declare_dependency(
    sources: files['headers'],
    compile_args: files['include_args'],
    include_directories: runtime_includes,
    link_with: [library, runtime],
  )}
endforeach
ops_dep = libraries[prefix]

if is_shipped_list
  subdir('examples')
endif
if with_tests
  subdir('tests')
  subdir('bench')
endif
