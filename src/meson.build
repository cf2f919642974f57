runtime_includes = include_directories('include')

# ---- How bodies are compiled

# Signed overflow wraps. Nothing reads errno or floating-point flags, so loops may vectorise.
body_host_args = ['-fwrapv', '-fno-math-errno', '-fno-trapping-math', '-Wno-unknown-pragmas']
nvcc_args = ['--expt-relaxed-constexpr'] # for the likes of std::numeric_limits
cuda_arch_args = []
exports = meson.current_source_dir() / 'package/exports.map'
# A parent's debug build would pass -G, and make the kernels many times slower.
speed_options = meson.is_subproject() ? ['optimization=3', 'debug=false'] : []

if has_cuda
  cuda_version = meson.get_compiler('cuda').version()
  if cuda_version.version_compare('<12.1')
    error(f'opgen needs CUDA 12.1 or later, and nvcc is @cuda_version@; -Dcuda=disabled does without')
  endif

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
  newest = 0
  foreach architecture : cuda_architectures
    if architecture.strip('0123456789') != '' or architecture == ''
      error('gpu_arch is native, or numbers such as 90 or 80,90, and not', architecture)
    elif architecture.to_int() < 70
      error(f'opgen needs sm_70 or later, and not sm_@architecture@; -Dcuda=disabled does without')
    endif
    cuda_arch_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
    newest = architecture.to_int() > newest ? architecture.to_int() : newest
  endforeach
  cuda_arch_args += '-gencode=arch=compute_@0@,code=compute_@0@'.format(newest)
  summary('GPU architectures', cuda_architectures, list_sep: ', ')
endif
summary('CUDA', has_cuda, bool_yn: true)
body_cuda_args = cuda_arch_args + nvcc_args + '-Xcompiler=-fvisibility=hidden,-Wno-unknown-pragmas'

# ---- libopgen, which all generated libraries in a process share

runtime_sources = files(
  'core/cpu.c',
  'core/error.c',
  'core/library.c',
  'core/queue.c',
  'core/types.c',
)

# Of CUDA it needs only cuda.h. nvcc knows where that is, and a wheel takes it from NVIDIA's.
runtime_args = []
if has_cuda
  nvcc = meson.get_compiler('cuda').cmd_array()
  including = run_command(nvcc, '-E', '-x', 'cu', '-include', 'cuda.h', '/dev/null', check: true)
  runtime_args += ['-isystem', including.stdout().split('/cuda.h"')[0].split('"')[-1]]
elif is_wheel
  find_header = [python, files('python/find_header.py')]
  cuda_h = run_command(find_header, 'nvidia-cuda-runtime', 'cuda.h', check: true)
  runtime_args += ['-isystem', cuda_h.stdout().strip()]
endif
if has_cuda or is_wheel
  runtime_sources += files('core/cuda.c', 'core/driver.c', 'core/launch.c', 'core/scratch.c')
else
  runtime_sources += files('core/no_cuda.c')
endif

openmp = dependency('openmp', language: 'c', required: false)
if not openmp.found()
  warning('OpenMP is missing, so the CPU back end will use one thread')
  runtime_args += '-Wno-unknown-pragmas'
endif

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
  override_options: speed_options,
  install: with_tools,
  install_dir: dirs['lib'],
)
