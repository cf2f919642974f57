benchmark_options = {
  'dependencies': [dependencies['ops'], dependencies['pic']],
  'build_by_default': false,
}
benchmarks = []
cub = get_option('cub') == '' ? [] : ['-I' + get_option('cub')]
foreach suite : has_cuda ? ['map', 'fold', 'scatter', 'layout', 'kernel', 'irregular'] : []
  benchmarks += executable('bench-' + suite, suite + '.cu',
    cuda_args: rules['gencode'] + cub + ['--extended-lambda'],
    kwargs: benchmark_options,
  )
endforeach
alias_target('benchmarks', benchmarks, libraries['model'])
