/* Faults for the conditions and the ON CONFLICT of an SQL statement. */
#ifndef IDEMRIG_MUTANTS_SQL_H
#define IDEMRIG_MUTANTS_SQL_H

#include <jansson.h>

/*
 * `sql` is a view (strings.h), so quotes within it may be escaped. Returns a new array of
 * {"operator", "start", "end", "replacement"}, each replacing one whole term or clause. It is empty
 * for other text.
 */
json_t *sql_mutations(const char *sql);

#endif
