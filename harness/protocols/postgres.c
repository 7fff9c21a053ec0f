/*
 * Version 3 of PostgreSQL's protocol. After the start, a message is a letter, a length and a body.
 */
#include "harness/protocols/protocol.h"

#include "harness/protocols/sql.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAJOR_VERSION = 3,
    SSL_REQUEST = 80877103,
    GSS_REQUEST = 80877104,
    LONGEST_MESSAGE = 1 << 27
};

enum { QUERY = 'Q', PARSE = 'P', BIND = 'B' };

struct message {
    char type;
    struct bytes body;
};

static enum opening opens(struct bytes first)
{
    size_t size = first.size;
    if (bytes_take_big(&first, 4) != size)
        return OPENS_OTHERWISE;
    uint64_t code = bytes_take_big(&first, 4);
    if (code == SSL_REQUEST || code == GSS_REQUEST)
        return OPENS_LATER;
    return code >> 16 == MAJOR_VERSION ? OPENS_SO : OPENS_OTHERWISE;
}

/* Text, such as the rest of a long value, has no length that is small enough. */
static bool take_message(struct bytes *sent, struct message *message)
{
    message->type = (char)bytes_take_big(sent, 1);
    uint64_t length = bytes_take_big(sent, 4);
    if (length < 4 || length >= LONGEST_MESSAGE || !message->type ||
        !strchr("QPBEDCSHXFdcf", message->type))
        return false;
    message->body = bytes_take(sent, length - 4);
    return true;
}

/* The caller frees what these two give. */
static char *take_name(struct bytes *body)
{
    struct bytes name = bytes_take_until(body, '\0');
    return text_format("%.*s", (int)name.size, name.data);
}

static char *take_sql(struct bytes *body)
{
    return sql_mask(bytes_take_until(body, '\0'), SQL_POSTGRES);
}

static void prepare(struct conversation *conversation, struct bytes body)
{
    char *name = take_name(&body);
    char *sql = take_sql(&body);
    conversation_prepare(conversation, name, sql);
    free(sql);
    free(name);
}

/* Whether the rest of the send ends the exchange, after which nothing uses an unnamed statement. */
static bool binds_and_syncs(struct bytes rest)
{
    bool binds = false;
    for (struct message message; take_message(&rest, &message);) {
        binds |= message.type == BIND;
        if (message.type == 'S')
            return binds;
    }
    return false;
}

static void note(struct conversation *conversation, struct bytes sent)
{
    for (struct message message; take_message(&sent, &message);) {
        if (message.type != PARSE || !message.body.size)
            continue;
        /* Most drivers prepare each statement anew, and masking all of those would take time. */
        if (!message.body.data[0] && binds_and_syncs(sent))
            json_object_del(conversation->prepared, "");
        else
            prepare(conversation, message.body);
    }
}

static void read_send(const struct conversation *conversation, struct bytes sent,
                      struct statement *statement)
{
    struct conversation here = {0}; /* what this very send prepares */
    for (struct message message; take_message(&sent, &message);) {
        if (message.type == PARSE) {
            prepare(&here, message.body);
        } else if (message.type == QUERY) {
            char *sql = take_sql(&message.body);
            statement_add_sql(statement, "", sql);
            free(sql);
        } else if (message.type == BIND) {
            bytes_take_until(&message.body, '\0'); /* the portal */
            char *name = take_name(&message.body);
            const json_t *sql = json_object_get(here.prepared, name);
            if (!sql)
                sql = json_object_get(conversation->prepared, name);
            if (!message.body.is_cut)
                statement_add_sql(statement, "", json_string_value(sql));
            free(name);
        }
    }
    bool runs_something = statement->text.size;
    const char *name;
    json_t *sql;
    json_object_foreach (here.prepared, name, sql)
        if (!runs_something)
            statement_add_sql(statement, "prepare ", json_string_value(sql));
    json_decref(here.prepared);
}

const struct protocol postgres_protocol = {"postgres", opens, note, read_send};
