libm = meson.get_compiler('c').find_library('m', required: false)
examples = [executable('demo', 'demo.c', dependencies: [ops_dep, libm], build_by_default: false)]
