/* Define X(AXIS_NAMES), and then include this file. */
IF(ROWS_USE_COMMA, `#define OPGEN_COMMA ,
')ROWS`'m4_dnl
