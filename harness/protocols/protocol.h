/* What the readers of the protocols share. Nothing outside this folder includes it. */
#ifndef IDEMRIG_PROTOCOLS_PROTOCOL_H
#define IDEMRIG_PROTOCOLS_PROTOCOL_H

#include "harness/protocols/bytes.h"
#include "harness/protocols/conversation.h"

#include <jansson.h>

/* Stands for a value, and for what is left out. */
#define MASK "?"
#define ELLIPSIS "…"

enum {
    LONGEST_STATEMENT = 1000, /* bytes, past which a reader adds no more */
    MOST_PREPARED = 2000,     /* on one connection, past which the oldest are forgotten */
};

struct conversation {
    const struct protocol *protocol; /* NULL until it is known */
    bool is_unreadable;
    json_t *prepared; /* masked SQL, by name; for MySQL, by the ordinal of its preparation */

    /* MySQL. A statement's id is its ordinal plus an offset, which lies within these bounds. */
    int64_t preparations;
    int64_t least_offset, most_offset;
};

enum opening {
    OPENS_OTHERWISE,
    OPENS_SO,
    OPENS_LATER, /* it asks for encryption, which the store may yet turn down */
};

struct protocol {
    const char *name;
    enum opening (*opens)(struct bytes first);
    void (*note)(struct conversation *conversation, struct bytes sent); /* optional */
    void (*read)(const struct conversation *conversation, struct bytes sent,
                 struct statement *statement);
};

extern const struct protocol postgres_protocol, mysql_protocol, mongodb_protocol, redis_protocol;

/* Keeps masked SQL in `prepared`. */
void conversation_prepare(struct conversation *conversation, const char *name, const char *sql);

/* Begins one more of the statements that a send holds. False if the text is long enough already. */
bool statement_begin(struct statement *statement);

/* Adds masked SQL as such a statement, after `prefix`. Does nothing for NULL or "". */
void statement_add_sql(struct statement *statement, const char *prefix, const char *sql);

#endif
