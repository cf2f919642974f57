static const opgen_op opgen_listed_`'NAME = {
    .name = "NAME",
    .doc = DOC_STRING,
    .kind = KIND_CONSTANT,
    .arg_count = ARGUMENT_COUNT,
IF_ANY(ROLES, `    .args = (const opgen_parameter[]){EACH(ROLES, `ROLE', `, ')},
    .extents = (const opgen_extent[]){EACH(EXTENTS, `EXTENT', `, ')},
')m4_dnl
    .type_count = INSTANCE_COUNT,
    .types = (const opgen_type[]){
EACH(INSTANCES, `        TYPE_ROW,
')m4_dnl
    },
    .call = opgen_plan_call,
    .describe = opgen_plan_results,
    .shape_rules = opgen_plan_shape_rules,
IF(USES_POSITION, `    .uses_position = true,
')IF(IS_ORDERED, `    .is_ordered = true,
')IF(USES_ROW_INDEX, `    .uses_row_index = true,
')IF(USES_COUNT, `    .uses_count = true,
')IF(WIDENS, `    .widens = true,
')IF(ROUNDS_UPDATES, `    .rounds_updates = true,
')IF_ANY(REQUIREMENTS, `    .requirements = (const char *const[]){
EACH(REQUIREMENTS, `        "NAME: " MESSAGE,
')    },
')IF(IS_RAGGED, `    .is_ragged = true,
    .offsets = OFFSETS_ARGUMENT,
')IF(HAS_BACKWARD, `    .backward = "BACKWARD",
')IF(HAS_CPU, `    .cpu = opgen_cpu_`'STEM,
')IF(HAS_GPU, `    .gpu = opgen_gpu_`'STEM,
')IF(IS_FOLDABLE, `    FOLDS,
    .like = (const int8_t[]){LIKES},
')IF(ALWAYS_FOLDS, `    .always_folds = true,
')IF(HAS_SOURCE, `    .source = &opgen_source_`'STEM,
')IF_ANY(NAMED_TYPES, `    .named_types = (const opgen_type[]){EACH(NAMED_TYPES, `TYPE', `, ')},
')IF_ANY(STRUCT_PLACES, `    .structs = (const opgen_struct *const[]){EACH(STRUCT_PLACES, `PLACE', `, ')},
')IF_ANY(DEFAULTS, `    .defaults = (const opgen_arg[ARGUMENT_COUNT]){
EACH(DEFAULTS, `        [NUMBER] = IF(IS_INTEGER, `{OPGEN_ARG_INT, {.integer = DEFAULT}}', `{OPGEN_ARG_FLOAT, {.real = DEFAULT}}'),
')    },
')IF(HAS_CHOICES, `    .choice_count = CHOICE_COUNT,
')m4_dnl
};
