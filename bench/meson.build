benchmarks = [executable('bench-cpu', 'cpu.c', dependencies: ops_dep, build_by_default: false)]
foreach suite : has_cuda ? ['map', 'fold', 'scatter', 'layout', 'kernel'] : []
  benchmarks += executable('bench-' + suite, suite + '.cu',
    cuda_args: cuda_arch_args + ['--extended-lambda'],
    dependencies: ops_dep,
    build_by_default: false,
  )
endforeach
alias_target('benchmarks', benchmarks)
