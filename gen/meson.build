generator_sources = files(
  'audit/audit.c',
  'audit/probe.c',
  'base/base.c',
  'base/diagnostic.c',
  'base/failure.c',
  'base/home.c',
  'base/map.c',
  'base/memory.c',
  'base/path.c',
  'base/process.c',
  'base/source.c',
  'emit/compile_commands.c',
  'emit/describe.c',
  'emit/describe_axes.c',
  'emit/describe_headers.c',
  'emit/describe_interface.c',
  'emit/describe_primal.c',
  'emit/describe_table.c',
  'emit/embed.c',
  'emit/files.c',
  'emit/flags.c',
  'emit/functions.c',
  'emit/instances/called.c',
  'emit/instances/describe.c',
  'emit/instances/find.c',
  'emit/manifest.c',
  'emit/output.c',
  'emit/program.c',
  'emit/record.c',
  'emit/render.c',
  'emit/rewrite.c',
  'emit/spelling.c',
  'kinds/copies.c',
  'kinds/fold.c',
  'kinds/kernel.c',
  'kinds/kernel/describe.c',
  'kinds/kernel/pairs.c',
  'kinds/kernel/parameters.c',
  'kinds/kinds.c',
  'kinds/map.c',
  'kinds/reduce.c',
  'kinds/row.c',
  'kinds/row/collectives.c',
  'kinds/row/describe.c',
  'kinds/row/flow.c',
  'kinds/row/reverse.c',
  'kinds/row/rewrite.c',
  'kinds/row/variables.c',
  'kinds/row/ways.c',
  'kinds/rules.c',
  'kinds/scan.c',
  'kinds/scatter.c',
  'kinds/segments.c',
  'kinds/select.c',
  'kinds/sort.c',
  'main.c',
  'model/entry.c',
  'model/expression.c',
  'model/file_options.c',
  'model/headers.c',
  'model/instance.c',
  'model/library.c',
  'model/names.c',
  'model/reach.c',
  'model/substitute.c',
  'model/types.c',
  'model/units.c',
  'model/vocabulary.c',
  'options.c',
  'read/arguments.c',
  'read/axes.c',
  'read/clauses.c',
  'read/extents.c',
  'read/folded.c',
  'read/gradients.c',
  'read/gradients/by_hand.c',
  'read/gradients/derive.c',
  'read/gradients/generic.c',
  'read/gradients/unchanged.c',
  'read/instances.c',
  'read/mistakes.c',
  'read/operators.c',
  'read/parse.c',
  'read/read.c',
  'read/requirements.c',
  'read/sharing.c',
  'read/structs.c',
  'read/subsets.c',
  'text/code.c',
  'text/comments.c',
  'text/declaration.c',
  'text/definitions.c',
  'text/directives.c',
  'text/encoding.c',
  'text/lex.c',
  'text/marker.c',
  'text/preprocess.c',
  'text/scan.c',
  'text/scopes.c',
  'text/statements.c',
  'text/survey.c',
  'text/symbols.c',
  'text/token.c',
)

from_bin = {'data': '../share', 'include': '../include', 'lib': '../lib'}
foreach dir : is_wheel ? [] : from_bin.keys()
  top = get_option('prefix')
  from_bin += {dir: fs.relative_to(top / dirs[dir], top / dirs['bin'])}
endforeach
template_dir = meson.project_source_root() / 'templates'
header_dir = meson.project_source_root() / 'src/include'
list_dir = meson.project_source_root() / 'src/lists'
generator_args = [
  '-D_XOPEN_SOURCE=700',
  '-DOPGEN_VERSION="@0@"'.format(meson.project_version()),
  '-DOPGEN_TEMPLATES="@0@/opgen/templates"'.format(from_bin['data']),
  '-DOPGEN_LISTS="@0@/opgen/lists"'.format(from_bin['data']),
  '-DOPGEN_HEADERS="@0@"'.format(from_bin['include']),
  '-DOPGEN_CMAKE="@0@/cmake/opgen"'.format(from_bin['lib']),
  '-I' + meson.current_source_dir(),
  '-I' + header_dir,
]
add_languages('c', native: true)
opgen = executable('opgen', generator_sources,
  c_args: generator_args,
  native: true,
  # Most of its time is m4's, so more would only slow its own build.
  override_options: get_option('optimization') == '3' ? ['optimization=1'] : [],
  install: with_tools and not meson.is_cross_build(),
  install_dir: dirs['bin'],
)
foreach name, folder : {'templates': template_dir, 'headers': header_dir, 'lists': list_dir}
  run_command('ln', '-sfn', folder, meson.current_build_dir() / name, check: true)
endforeach

generated = {}
if is_wheel
  subdir_done()
endif

# ---- What the generator says. Meson must know that before it builds anything, so an early copy is
# compiled now, unless the last one is newer than every source. It gets its name once it is whole.

native_cc = meson.get_compiler('c', native: true).cmd_array()
generator_environment = {
  'OPGEN_CC': ' '.join(native_cc),
  'OPGEN_M4': find_program('m4', native: true).full_path(),
}
tables = files('../src/include/opgen/kinds.def', '../src/include/opgen/types.def')
early_opgen = meson.current_build_dir() / 'opgen-early'
changed = run_command('find', '.', tables, '-newer', early_opgen, check: false)
if changed.returncode() != 0 or changed.stdout() != ''
  objects = [] # one at a time, which ccache can keep
  foreach source : generator_sources
    objects += early_opgen + '-@0@.o'.format(objects.length())
    run_command(native_cc, generator_args, '-c', source, '-o', objects[-1], check: true)
  endforeach
  run_command(native_cc, objects, '-o', early_opgen + '.tmp', check: true)
  run_command('rm', objects, check: true)
  run_command('mv', early_opgen + '.tmp', early_opgen, check: true)
endif

meson.override_find_program('opgen', find_program(early_opgen)) # which run_command can take too

list_flags = []
foreach flag : get_option('ops_flags')
  list_flags += flag.startswith('-I') ? '-I' + meson.global_source_root() / flag.substring(2) : flag
endforeach

mode = has_cuda ? [] : ['--no-cuda']
mode += is_on_demand ? ['--on-demand'] : []
arguments_of = {}
foreach name, path : lists
  list = meson.global_source_root() / path
  subsets = []
  foreach subset : get_option('only')
    words = subset.split(':')[0].split('.')
    owner = words.length() > 1 ? words[0].strip() : prefix
    assert(owner in lists, f'in only, no list has the prefix @owner@')
    subsets += owner == name ? '--only=' + ('\n' + subset.strip()).replace(f'\n@name@.', '').strip() : []
  endforeach
  arguments_of += {name: ['--prefix', name, list_flags, mode, subsets, list]}
endforeach

# Each maps a key to its values. All have the same rules, which one of no list has too.
manifests = {}
foreach name, arguments : arguments_of == {} ? {'': []} : arguments_of
  said = run_command(early_opgen, '--manifest', '--gpu-arch', ','.join(wanted_architectures),
                     arguments, env: generator_environment, check: false)
  if said.returncode() != 0
    is_of_cuda = said.stderr().contains('sm_') and said.stderr().startswith('opgen:')
    error(is_of_cuda ? said.stderr() + without_cuda : 'opgen refused the list:\n' + said.stderr())
  endif
  manifest = {}
  foreach key : ['flag', 'instances', 'shared-instances', 'called', 'file-option', 'file-architectures']
    manifest += {key: []}
  endforeach
  foreach line : said.stdout().splitlines()
    key = line.split(' ')[0]
    manifest += {key: manifest.get(key, []) + ('\n' + line).replace(f'\n@key@ ', '')}
  endforeach
  manifests += {name: manifest}
  rules = manifest
endforeach

# ---- The generated sources

templates = run_command('find', template_dir, '-name', '*.m4', check: true).stdout().splitlines()
foreach name, arguments : arguments_of
  manifest = manifests[name]
  # A change to a file that a command has named reconfigures the build. The target depends on their
  # sums, since a subproject may not depend on the files of its parent.
  sums = configure_file(
    command: ['cksum', manifest['input'], templates, generator_sources],
    output: name + '.sums',
    capture: true,
  )
  header_dirs = []
  foreach output : manifest['output']
    header_dirs += output.split('.')[-1] in ['h', 'hpp', 'cuh', 'def'] ? dirs['include'] : false
  endforeach
  sources = custom_target(name + '-sources',
    command: [opgen, '-o', '@OUTDIR@', arguments],
    env: generator_environment,
    output: manifest['output'],
    depend_files: sums,
    build_by_default: name in wanted,
    install: with_tools and name in wanted,
    install_dir: header_dirs,
  )
  if manifest['called'].length() > 0
    message(f'as_called(...) in @name@ needs its callers, and so a custom_target of yours')
  endif
  options = {}
  foreach line : manifest['file-option']
    words = line.split(' ')
    options += {words[0]: options.get(words[0], '') + ' ' + words[1]}
  endforeach
  operators = []
  instances = {} # by their options, which start with "own" if they name architectures
  foreach at : range(manifest['output'].length())
    output = manifest['output'][at]
    key = (output in manifest['file-architectures'] ? 'own' : '') + options.get(output, '')
    if output in manifest['instances']
      instances += {key: instances.get(key, []) + sources[at]}
    elif not output.endswith('.def')
      operators += sources[at]
    endif
  endforeach
  # nvcc would end a definition at a comma, and Meson would double the backslash in a -D.
  cuda_flags = []
  foreach flag : manifest['flag']
    escaped = flag.substring(2).replace('\\', '\\\\').replace(',', '\\,')
    cuda_flags += flag.startswith('-D') ? '--define-macro=' + escaped : flag
  endforeach
  generated += {name: {
    'sources': operators,
    'instances': instances,
    'shares_instances': manifest['shared-instances'].length() > 0,
    'headers': sources[0], # ops.h stands for all of them
    'args': ['-I' + meson.current_build_dir(), manifest['flag']],
    'cuda_args': ['-I' + meson.current_build_dir(), cuda_flags],
  }}
  if name in wanted
    meson.add_postconf_script('../src/package/add_compile_commands.py', generator_environment['OPGEN_CC'],
      early_opgen, '--compile-commands', '-o', meson.current_build_dir(), arguments,
    )
  endif
endforeach
