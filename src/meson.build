runtime_includes = include_directories('include')

# ---- How bodies are compiled

# Signed overflow wraps. Nothing reads errno or floating-point flags, so loops may vectorise.
body_cpp_args = ['-fwrapv', '-fno-math-errno', '-fno-trapping-math', '-Wno-unknown-pragmas']
table_args = has_cuda ? [] : ['-DOPGEN_WITHOUT_CUDA']

if has_cuda
  cuda_architectures = get_option('gpu_arch')
  if cuda_architectures == ['native']
    cuda_architectures = []
    smi = find_program('nvidia-smi', required: false)
    if smi.found()
      query = run_command(smi, '--query-gpu=compute_cap', '--format=csv,noheader', check: false)
      foreach found : query.returncode() == 0 ? query.stdout().replace('.', '').split() : []
        cuda_architectures += found in cuda_architectures ? [] : [found]
      endforeach
    endif
    if cuda_architectures.length() == 0
      message('No GPU found: building for sm_75, which later GPUs run too. -Dgpu_arch chooses.')
      cuda_architectures = ['75']
    endif
  endif

  # Machine code for each, and PTX for the newest, from which a driver serves later GPUs.
  cuda_arch_args = []
  newest = 0
  foreach architecture : cuda_architectures
    if architecture.strip('0123456789') != '' or architecture == ''
      error('gpu_arch is native, or numbers such as 90 or 80,90, and not', architecture)
    endif
    cuda_arch_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
    newest = architecture.to_int() > newest ? architecture.to_int() : newest
  endforeach
  cuda_arch_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(newest)
  body_cuda_args = cuda_arch_args + [
    '--expt-relaxed-constexpr', # for the likes of std::numeric_limits
    '-Xcompiler=-fvisibility=hidden,-Wno-unknown-pragmas',
  ]
  summary('GPU architectures', cuda_architectures, list_sep: ', ')
endif
summary('CUDA', has_cuda, bool_yn: true)

# ---- libopgen, which all generated libraries in a process share

runtime_sources = files(
  'core/cpu.c',
  'core/error.c',
  'core/library.c',
  'core/queue.c',
  'core/types.c',
)
runtime_args = []
if has_cuda
  # Only cuda.h is needed, and nvcc knows where it is.
  nvcc = meson.get_compiler('cuda').cmd_array()
  steps = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', '/dev/null', check: true).stderr()
  runtime_args += ['-isystem', steps.split('INCLUDES="-I')[1].split('"')[0]]
  runtime_sources += files('core/cuda.c', 'core/driver.c', 'core/launch.c', 'core/scratch.c')
else
  runtime_sources += files('core/no_cuda.c')
endif

openmp = dependency('openmp', language: 'c', required: false)
if not openmp.found()
  warning('OpenMP is missing, so the CPU back end will use one thread')
  runtime_args += '-Wno-unknown-pragmas'
endif
runtime_dependencies = [openmp, dependency('threads'), dependency('dl')]

# ---- The planner, of which each generated library has its own copy

planner = static_library('opgen-plan',
  files(
    'plan/batch.c',
    'plan/bind.c',
    'plan/broadcast.c',
    'plan/call.c',
    'plan/instance.c',
    'plan/layout.c',
    'plan/memory.c',
    'plan/overlap.c',
    'plan/refuse.c',
    'plan/run.c',
    'plan/scalar.c',
    'plan/shape.c',
    'plan/tensor.c',
  ),
  include_directories: runtime_includes,
  gnu_symbol_visibility: 'hidden',
)
