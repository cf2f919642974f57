# With opgen's repository in subprojects/opgen.
project('app', 'c')

subproject('opgen', default_options: {
  'ops': '../dsp.def',
  'ops_prefix': 'dsp',
  'more_ops': ['stats=../stats.def'],
})
executable('app', '../app.c', dependencies: [dependency('dsp'), dependency('stats')])
