m4_dnl An operator's templates have a parameter for T, and one for each further axis.

m4_define(`AXIS_PARAMETERS', `class storage_t`'EACH(AXES, `, IF(HAS_VALUES, `DECLARED AXIS', `class AXIS()_storage')')')
m4_define(`AXIS_ARGUMENTS', `storage_t`'EACH(AXES, `, IF(HAS_VALUES, `AXIS', `AXIS()_storage')')')

m4_dnl FOR_ENTRY(name): the head of that template's specialisation for one entry.
m4_define(`FOR_ENTRY', `IF_ANY(AXES, `AT_ENTRY
template <AXIS_PARAMETERS> struct $1<AXIS_ARGUMENTS, opgen::if_among<opgen::types<opgen::canonical_t<storage_t>EACH(AXES, `, IF(HAS_VALUES, `std::integral_constant<DECLARED, AXIS>', `opgen::canonical_t<AXIS()_storage>')')>, NAME()_listed_`'ENTRY>> {
RESUME', `template <class storage_t> struct $1<storage_t, opgen::if_one_of<storage_t, TYPE_NAMES>> {')')

m4_dnl The combinations of an entry that has axes.
m4_define(`LISTED', `IF_ANY(AXES, `
AT_ENTRY
using NAME()_listed_`'ENTRY = opgen::set_of<EACH(CASES, `opgen::types<EACH(BINDINGS, `IF(HAS_VALUES, `std::integral_constant<DECLARED, VALUE>', `VALUE')', `, ')>', `, ')>;
RESUME
')')

m4_dnl AXIS_TYPES(alias): the further types, by their own names.
m4_define(`AXIS_TYPES', `EACH(AXES, `IF(HAS_VALUES, , `    using AXIS = $1<AXIS()_storage>;
')')')

m4_define(`INLINE', `IF(IS_GPU_ONLY, `OPGEN_ON_DEVICE', `OPGEN_INLINE')')
m4_define(`FOR_ITS_COMPILERS', `IF(IS_GPU_ONLY, `#ifdef __CUDACC__
$1#endif
', `$1')')
