/* Faults for the conditions of an SQL statement. */
#ifndef IDEMRIG_MUTANTS_SQL_H
#define IDEMRIG_MUTANTS_SQL_H

#include <jansson.h>

/*
 * `sql` is spelled as within a C literal, escapes and all. Returns a new array of {"operator",
 * "start", "end", "replacement"}, each replacing one whole term. It is empty for other text.
 */
json_t *sql_mutations(const char *sql);

#endif
