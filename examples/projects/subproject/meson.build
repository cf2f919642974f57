# With opgen's repository in subprojects/opgen.
project('app', 'c', 'cpp')

subproject('opgen', default_options: {
  'ops': '../dsp.def',
  'ops_prefix': 'dsp',
  'more_ops': ['stats=../stats.def', 'own=../own.def'],
})
executable('app', '../app.c', dependencies: [dependency('dsp'), dependency('stats')])
executable('caller', '../caller.cpp', dependencies: dependency('own_instances'))
