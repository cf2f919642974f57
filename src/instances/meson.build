# PREFIX_instances, for each list that has INSTANCES. It is the user's code, and takes their flags.
own_args = get_option('instances_args')
architectures = rules['gencode']
foreach option : ' '.join(own_args).split()
  if option.split('=')[0] in ['-arch', '--gpu-architecture', '-gencode', '--generate-code']
    architectures = []
  endif
endforeach

foreach name, files : generated
  if files['instances'].length() == 0 and not files['shares_instances']
    continue
  endif
  built = files['instances'].length() == 0 ? [] : static_library(name + '_instances',
    files['instances'], files['headers'],
    cuda_args: [architectures, linking_args, files['cuda_args'], own_args],
    include_directories: runtime_includes,
    implicit_include_directories: false,
    pic: true,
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
