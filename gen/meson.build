generator_sources = files(
  'arguments.c',
  'base.c',
  'check.c',
  'clauses.c',
  'code.c',
  'comments.c',
  'describe.c',
  'describe_entry.c',
  'describe_functor.c',
  'describe_headers.c',
  'describe_interface.c',
  'describe_kernel.c',
  'diagnostic.c',
  'directives.c',
  'encoding.c',
  'flags.c',
  'functor.c',
  'headers.c',
  'lex.c',
  'library.c',
  'main.c',
  'marker.c',
  'memory.c',
  'model.c',
  'names.c',
  'options.c',
  'output.c',
  'parse.c',
  'preprocess.c',
  'process.c',
  'record.c',
  'render.c',
  'respell.c',
  'scan.c',
  'scopes.c',
  'source.c',
  'token.c',
  'types.c',
  'warnings.c',
)
to_data = is_wheel ? '../share' : fs.relative_to(
  get_option('prefix') / dirs['data'],
  get_option('prefix') / dirs['bin'],
)
generator_args = [
  '-D_XOPEN_SOURCE=700',
  '-DOPGEN_VERSION="@0@"'.format(meson.project_version()),
  '-DOPGEN_TEMPLATES="@0@/opgen/templates"'.format(to_data),
]
add_languages('c', native: true)
opgen = executable('opgen', generator_sources,
  c_args: generator_args,
  native: true,
  install: with_tools and not meson.is_cross_build(),
  install_dir: dirs['bin'],
)
template_dir = meson.project_source_root() / 'templates'
run_command('ln', '-sfn', template_dir, meson.current_build_dir() / 'templates', check: true)

generated = {}
if lists == {}
  subdir_done()
endif

native_cc = meson.get_compiler('c', native: true).cmd_array()
generator_environment = {
  'OPGEN_CC': ' '.join(native_cc),
  'OPGEN_M4': find_program('m4', native: true).full_path(),
}
templates = run_command('find', template_dir, '-name', '*.m4', check: true).stdout().splitlines()

# Meson must know the generated files' names before it builds anything, so an early copy of the
# generator is compiled now, unless the last one is newer than every source. It gets its name only
# once it is whole.
early_opgen = meson.current_build_dir() / 'opgen-early'
changed = run_command('find', '.', '-newer', early_opgen, check: false)
if changed.returncode() != 0 or changed.stdout() != ''
  run_command(native_cc, generator_args, generator_sources, '-o', early_opgen + '.tmp', check: true)
  run_command('mv', early_opgen + '.tmp', early_opgen, check: true)
endif

list_flags = []
foreach flag : get_option('ops_flags')
  list_flags += flag.startswith('-I') ? '-I' + meson.global_source_root() / flag.substring(2) : flag
endforeach

foreach name, path : lists
  list = meson.global_source_root() / path
  arguments = ['--prefix', name, list_flags, has_cuda ? [] : '--no-cuda', list]
  listing = run_command(early_opgen, '--outputs', arguments,
    env: generator_environment,
    check: false,
  )
  if listing.returncode() != 0
    error('opgen refused the list:\n' + listing.stderr())
  endif
  inputs = run_command(early_opgen, '--inputs', arguments, env: generator_environment, check: true)
  cflags = run_command(early_opgen, '--cflags', arguments, env: generator_environment, check: true)

  # A change to a file that a command has named reconfigures the build. The target depends on their
  # sums, since a subproject may not depend on the files of its parent.
  sums = configure_file(
    command: ['cksum', inputs.stdout().splitlines(), templates, generator_sources],
    output: name + '.sums',
    capture: true,
  )
  outputs = listing.stdout().splitlines()
  header_dirs = []
  foreach output : outputs
    header_dirs += output.split('.')[-1] in ['h', 'hpp', 'cuh'] ? dirs['include'] : false
  endforeach
  sources = custom_target(name + '-sources',
    command: [opgen, '-o', '@OUTDIR@', arguments],
    env: generator_environment,
    output: outputs,
    depend_files: sums,
    install: with_tools and name in wanted,
    install_dir: header_dirs,
  )
  generated += {name: {
    'sources': sources,
    'headers': sources[0], # ops.h stands for all of them
    'args': ['-I' + meson.current_build_dir(), cflags.stdout().splitlines()],
  }}
endforeach
