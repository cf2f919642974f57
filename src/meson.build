runtime_includes = include_directories('include')

exports = meson.current_source_dir() / 'package/exports.map'
# A parent's debug build would pass -G, and make the kernels many times slower.
speed_options = meson.is_subproject() ? ['optimization=3', 'debug=false'] : []
# At full speed each language has a level of its own, which nvcc's -O3 would override.
is_full_speed = meson.is_subproject() or get_option('optimization') == '3'
generated_options = is_full_speed ? ['optimization=plain'] : []
generated_options += meson.is_subproject() ? ['debug=false'] : []
cpu_speed_args = is_full_speed ? ['-O3'] : []
cpu_speed_args += get_option('cpu_arch') == 'native' and not is_wheel ? rules['native'] : []

# ---- libopgen, which all generated libraries in a process share

runtime_sources = files(
  'core/cpu.c',
  'core/error.c',
  'core/instructions.c',
  'core/library.c',
  'core/queue.c',
  'core/threads.c',
  'core/timing.c',
  'core/types.c',
  'core/workspaces.c',
  'jit/binary.c',
  'jit/compile.c',
  'jit/exported.c',
  'jit/find.c',
  'jit/nvrtc.c',
)

# Of CUDA it needs only cuda.h. nvcc knows where that is, and a wheel takes it from NVIDIA's.
runtime_args = ['-I' + meson.current_source_dir()]
cuda_headers = []
if has_cuda
  nvcc = meson.get_compiler('cuda').cmd_array()
  including = run_command(nvcc, '-E', '-x', 'c', '-include', 'cuda.h', '/dev/null', check: true)
  cuda_folder = including.stdout().split('/cuda.h"')[0].split('"')[-1]
  cuda_headers = ['-isystem', cuda_folder] # which the user's headers may include, under g++ too
  runtime_args += cuda_headers
elif is_wheel
  find_header = [python, files('python/find_header.py')]
  cuda_h = run_command(find_header, 'nvidia-cuda-runtime', 'cuda.h', check: true)
  runtime_args += ['-isystem', cuda_h.stdout().strip()]
endif
if has_cuda or is_wheel
  runtime_sources += files('core/cuda.c', 'core/driver.c', 'core/launch.c', 'core/mailbox.c',
                           'core/scratch.c')
else
  runtime_sources += files('core/no_cuda.c')
endif

# What links the CUDA runtime into a program that nvcc does not link.
cuda_runtime_args = []
if has_cuda
  nvcc_steps = run_command(nvcc, '--dryrun', '-E', '-x', 'cu', '/dev/null', check: true).stderr()
  foreach step : nvcc_steps.replace('"', '').splitlines()
    if step.contains('LIBRARIES=') and step.contains(' -L')
      cuda_runtime_args += '-L' + step.split(' -L')[-1].strip()
    endif
  endforeach
  cuda_runtime_args += ['-lcudart_static', '-lrt']
endif

openmp = dependency('openmp', language: 'c', required: false)
if not openmp.found()
  warning('OpenMP is missing, so the CPU back end will use one thread')
  runtime_args += '-Wno-unknown-pragmas'
endif

# ---- The planner and the CPU's drivers, of which each generated library has its own copy

planner = static_library('opgen-plan',
  files(
    'cpu/bins.c',
    'cpu/copy.cpp',
    'cpu/folds.c',
    'cpu/formats.cpp',
    'cpu/map.c',
    'cpu/maths.cpp',
    'cpu/reduce.c',
    'cpu/route.c',
    'cpu/row.c',
    'cpu/scan.c',
    'cpu/segments.c',
    'cpu/select.c',
    'cpu/sort.cpp',
    'cpu/stage.c',
    'cpu/threads.cpp',
    'cpu/tiles.c',
    'cpu/tree.c',
    'cpu/walk.c',
    'plan/accumulators.c',
    'plan/batch.c',
    'plan/batch_overlap.c',
    'plan/bind.c',
    'plan/broadcast.c',
    'plan/call.c',
    'plan/choice.c',
    'plan/chunks.c',
    'plan/divisors.c',
    'plan/instance.c',
    'plan/layout.c',
    'plan/members.c',
    'plan/memory.c',
    'plan/overlap.c',
    'plan/partials.c',
    'plan/refuse.c',
    'plan/rewrite.c',
    'plan/run.c',
    'plan/scalar.c',
    'plan/segment.c',
    'plan/sizes.c',
    'plan/structs.c',
    'plan/tensor.c',
    'schedule/batch.c',
    'schedule/folds.c',
    'schedule/tiling.c',
    'schedule/tiling_shared.c',
    'schedule/map.c',
    'schedule/map_flat.c',
    'schedule/map_regular.c',
    'schedule/on_demand.c',
    'schedule/packs.c',
    'schedule/parameter.c',
    'schedule/pipeline.c',
    'schedule/prebuilt.c',
    'schedule/reduce.c',
    'schedule/reduce_columns.c',
    'schedule/reduce_rows.c',
    'schedule/tiling_size.c',
    'schedule/row.c',
    'schedule/row_reduction.c',
    'schedule/row_staging.c',
    'schedule/row_work.c',
    'schedule/scan.c',
    'schedule/scatter.c',
    'schedule/scatter_bins.c',
    'schedule/schedule.c',
    'schedule/segments.c',
    'schedule/select.c',
    'schedule/sort.c',
    'schedule/tiling_sides.c',
    'schedule/step.c',
    'schedule/tiling_threads.c',
    'schedule/thread_groups.c',
    'specialize/arrays.c',
    'specialize/axes.c',
    'specialize/kernels.c',
    'specialize/launches.c',
    'specialize/loops.c',
  'specialize/rows.c',
  'specialize/shape_reduce.c',
  'specialize/shape_row.c',
  'specialize/shape_scan.c',
    'specialize/threads.c',
  ),
  c_args: '-fexceptions', # those of a body pass through the CPU's drivers
  cpp_args: '-fno-trapping-math', # or what compares floats does not vectorise
  include_directories: runtime_includes,
  gnu_symbol_visibility: 'hidden',
  override_options: speed_options,
  install: with_tools,
  install_dir: dirs['lib'],
)
