# PREFIX_instances, for each list that has INSTANCES. It is the user's code, and takes their flags.
own_args = get_option('instances_args')
architectures = rules['gencode']
other_args = [] # for a file with an arch(...)
is_value = false
foreach option : ' '.join(own_args).split()
  is_architecture = option.split('=')[0] in ['-arch', '--gpu-architecture', '-gencode', '--generate-code']
  architectures = is_architecture ? [] : architectures
  other_args += is_architecture or is_value ? [] : option
  is_value = is_architecture and not option.contains('=')
endforeach

foreach name, files : generated
  if files['instances'] == {} and not files['shares_instances']
    continue
  endif
  # Only a whole target has options.
  parts = []
  foreach options, sources : files['instances']
    has_own = options.startswith('own')
    parts += static_library('@0@_instances_@1@'.format(name, parts.length()),
      sources, files['headers'],
      cuda_args: [has_own ? [] : architectures, linking_args, files['cuda_args'], has_own ? other_args : own_args,
                  options.substring(has_own ? 3 : 0).split()],
      include_directories: runtime_includes,
      implicit_include_directories: false,
      pic: true,
      build_by_default: false,
    )
  endforeach
  built = parts.length() == 0 ? [] : static_library(name + '_instances',
    link_whole: parts,
    build_by_default: name in wanted,
    install: with_tools and name in wanted,
  )
  dependencies += {name + '_instances': declare_dependency(
    sources: files['headers'],
    compile_args: [files['args'], list_flags, cuda_headers, '-include', header_dir / 'opgen/callers.h'],
    include_directories: runtime_includes,
    link_with: built,
    link_args: cuda_runtime_args,
    dependencies: files['shares_instances'] ? dependencies[name] : [],
  )}
  meson.override_dependency(name + '_instances', dependencies[name + '_instances'])
endforeach
