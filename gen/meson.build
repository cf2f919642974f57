generator_sources = files(
  'arguments.c',
  'base.c',
  'check.c',
  'clauses.c',
  'code.c',
  'describe.c',
  'describe_entry.c',
  'describe_functor.c',
  'describe_interface.c',
  'describe_kernel.c',
  'diagnostic.c',
  'functor.c',
  'headers.c',
  'lex.c',
  'main.c',
  'model.c',
  'names.c',
  'options.c',
  'output.c',
  'parse.c',
  'process.c',
  'record.c',
  'render.c',
  'source.c',
  'token.c',
  'types.c',
)
generator_args = [
  '-D_XOPEN_SOURCE=700',
  '-DOPGEN_VERSION="@0@"'.format(meson.project_version()),
  '-DOPGEN_TEMPLATES="@0@"'.format(meson.project_source_root() / 'templates'),
]
opgen = executable('opgen', generator_sources, c_args: generator_args, native: true)

native_cc = meson.get_compiler('c', native: true).cmd_array()
generator_environment = {
  'OPGEN_CC': ' '.join(native_cc),
  'OPGEN_M4': find_program('m4', native: true).full_path(),
}

templates = run_command('find', '../templates', '-name', '*.m4', check: true).stdout().split()

# Meson must know the generated files' names before it builds anything, so an early copy of the
# generator is compiled now, unless the last one is newer than every source.
early_opgen = meson.current_build_dir() / 'opgen-early'
changed = run_command('find', '.', '-newer', early_opgen, check: false)
if changed.returncode() != 0 or changed.stdout() != ''
  run_command(native_cc, generator_args, generator_sources, '-o', early_opgen, check: true)
endif

generated = {}
foreach name, list : lists
  arguments = ['--prefix', name, list]
  listing = run_command(early_opgen, '--files', arguments, env: generator_environment, check: false)
  if listing.returncode() != 0
    error('opgen refused the list:\n' + listing.stderr())
  endif

  inputs = templates
  outputs = []
  foreach line : listing.stdout().splitlines()
    inputs += line.startswith('input ') ? line.substring(6) : []
    outputs += line.startswith('output ') ? line.substring(7) : []
  endforeach
  # A change to a file that a command has named reconfigures the build.
  run_command('true', files(inputs), generator_sources, check: true)

  target = custom_target(name + '-sources',
    output: outputs,
    command: [opgen, '-o', '@OUTDIR@', arguments],
    env: generator_environment,
    depend_files: inputs,
  )
  files = {'.h': [], '.hpp': [], '.cuh': [], '.c': [], '.cpp': [], '.cu': [], '.map': []}
  foreach output : target.to_list()
    suffix = '.' + output.full_path().split('.')[-1]
    files += {suffix: files[suffix] + output}
  endforeach
  generated += {name: {
    'headers': files['.h'] + files['.hpp'] + files['.cuh'],
    'host': files['.c'] + files['.cpp'],
    'gpu': files['.cu'],
    'exports': files['.map'][0],
    'include_args': ['-I' + meson.current_build_dir(), '-I' + fs.parent(list)],
  }}
endforeach
