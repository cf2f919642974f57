# With opgen installed, where PATH and pkg-config find it.
project('app', 'c', 'cpp', 'cuda', default_options: ['buildtype=release'])

recipe = dependency('opgen-build')
built = []
instances = []
foreach name : ['dsp', 'stats', 'own']
  opgen = [find_program('opgen'), '--prefix', name, files(f'../@name@.def')]
  manifest = run_command(opgen, '--manifest', check: false)
  assert(manifest.returncode() == 0, manifest.stderr())
  said = manifest.stdout().splitlines()
  outputs = run_command(opgen, '--outputs', check: true)
  inputs = run_command(opgen, '--inputs', check: true).stdout().splitlines()
  run_command('true', inputs, check: true) # so that a change to one of them reconfigures
  sources = custom_target(output: outputs.stdout().splitlines(), depend_files: inputs,
                          command: [opgen, '-o', '@OUTDIR@'])
  operators = []
  foreach file : sources.to_list()
    base = file.full_path().split('/')[-1]
    if f'instances @base@' not in said
      operators += file
      continue
    endif
    options = f'file-architectures @base@' in said ? [] : recipe.get_variable('instances_flags').split()
    foreach line : said
      options += line.startswith(f'file-option @base@ ') ? line.split(' ')[2] : []
    endforeach
    instances += static_library(base, file, include_directories: '..', cuda_args: options, pic: true)
  endforeach
  library = shared_library(name, operators, dependencies: recipe, include_directories: '..',
                           cuda_args: recipe.get_variable('cuda_flags').split())
  built += declare_dependency(sources: sources[0], link_with: library)
endforeach
executable('app', '../app.c', dependencies: [built, dependency('opgen')])

executable('caller', '../caller.cpp', sources[0], link_with: instances, include_directories: '..')
