/* SQL without its values. */
#ifndef IDEMRIG_PROTOCOLS_SQL_H
#define IDEMRIG_PROTOCOLS_SQL_H

#include "harness/protocols/bytes.h"

enum sql_dialect { SQL_POSTGRES, SQL_MYSQL };

/*
 * The statement on one line, with `?` for each literal and without its comments. It ends in "…"
 * where it is cut off, too long, or cannot safely be read further. The caller frees.
 */
char *sql_mask(struct bytes sql, enum sql_dialect dialect);

#endif
