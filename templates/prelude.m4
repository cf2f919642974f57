m4_divert(-1)
# The whole template language. Capitals in a template are these macros, or fields of the records
# that gen/emit and gen/kinds define. Write FIELD() where a letter or an underscore follows.

# EACH(LIST, text, [separator]): the text once for each record, with that record's fields in scope.
m4_define(`EACH', `_each($1, 0, `$2', `$3')')
m4_define(`_each', `m4_ifdef(`$1.$2',
    `m4_ifelse($2, 0, , `$4')_within(`$1.$2', `$3')_each($1, m4_incr($2), `$3', `$4')')')
m4_define(`_within', `m4_indir(`$1', `m4_pushdef')$2`'m4_indir(`$1', `_pop')')
m4_define(`_pop', `m4_popdef(`$1')')

# IF(FLAG, then, [else]), IF_ANY(LIST, then, [else]) and CASE(WORD, value, text, ..., [else]).
m4_define(`IF', `m4_ifelse($1, , `$3', `$2')')
m4_define(`IF_ANY', `m4_ifdef($1.0, `$2', `$3')')
m4_define(`CASE', `m4_ifelse($#, 2, `$2', $1, `$2', `$3', $#, 3, ,
    `CASE($1, m4_shift(m4_shift(m4_shift($@))))')')

# TEMPLATE(name) inserts name.m4. OUTPUT(file, text) starts a generated file.
m4_define(`TEMPLATE', `m4_include(`$1.m4')')
m4_define(`OUTPUT', `@file $1
$2')

# In kinds/KIND.m4, PART(name, text) says what OF_KIND(name, [else]) is for that kind's operators.
m4_define(`PART', `m4_define(KIND.$1, `$2')')
m4_define(`OF_KIND', `m4_ifdef(KIND.$1, `m4_indir(KIND.$1)', `$2')')

# RESUME ends a stretch of the user's code, which starts with a #line of its own.
m4_define(`RESUME', `@resume')

# In C++, # starts no comment.
m4_changecom()
m4_indir(`root.0', `m4_define')
m4_divert(0)m4_dnl
