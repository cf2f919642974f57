test_libraries = [dependencies['ops'], dependencies['probe']]
programs = examples
foreach name : ['greet', 'interface', 'no_heap', 'runtime', 'x_macro']
  programs += executable(name, 'programs' / name + '.c',
    c_args: '-pedantic-errors',
    dependencies: test_libraries,
    build_by_default: false,
  )
endforeach
programs += executable('functors', 'programs/functors.cpp',
  cpp_args: '-Wno-unknown-pragmas',
  dependencies: test_libraries,
  build_by_default: false,
)
foreach name : has_cuda ? ['scratch', 'streams'] : []
  programs += executable(name, 'programs' / name + '.cu',
    cuda_args: rules['gencode'],
    dependencies: test_libraries,
    build_by_default: false,
  )
endforeach
if has_cuda
  programs += executable('schedules', 'programs/schedules.c',
    c_args: '-DHAS_SM_90=@0@'.format((is_on_demand or '90' in rules['architecture']).to_int()),
    dependencies: [test_libraries, dependencies['model'], dependency('dl')],
    gnu_symbol_visibility: 'default',
    build_by_default: false,
  )
endif
programs += [libraries['model'], libraries['order'], libraries['pic'], libraries['sparse']]
alias_target('test-programs', programs, opgen)

python3 = find_program('python3', required: false)
if python3.found()
  test('all', python3,
    args: ['-m', 'pytest', meson.current_source_dir()],
    env: {'OPGEN_BUILD': meson.project_build_root()},
    depends: programs,
    timeout: 0,
    verbose: true,
  )
endif
