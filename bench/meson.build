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
# NVIDIA's smaller toolkits lack it.
cusparse = has_cuda ? meson.get_compiler('cuda').find_library('cusparse', required: false) : []
if has_cuda and cusparse.found()
  benchmarks += executable('bench-ragged', 'ragged.cu',
    cuda_args: rules['gencode'] + cub + ['--extended-lambda'],
    kwargs: benchmark_options + {'dependencies': [dependencies['ops'], dependencies['sparse'], cusparse]},
  )
endif
if has_cuda
  shared_library('cub-order', 'order/cub.cu', cuda_args: rules['gencode'] + cub, build_by_default: false)
endif
alias_target('benchmarks', benchmarks, libraries['model'])
