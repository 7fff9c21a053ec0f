#include "harness/protocols/protocol.h"

#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

static const struct protocol *const protocols[] = {&postgres_protocol, &mysql_protocol,
                                                   &mongodb_protocol, &redis_protocol};

struct conversation *conversation_new(void)
{
    struct conversation *conversation = allocate(sizeof *conversation);
    conversation->most_offset = UINT32_MAX;
    return conversation;
}

void conversation_free(struct conversation *conversation)
{
    json_decref(conversation->prepared);
    free(conversation);
}

bool conversation_listens(const struct conversation *conversation)
{
    return conversation->protocol ? conversation->protocol->note != NULL
                                  : !conversation->is_unreadable;
}

/* The conversation as it is once its protocol has been looked for in this send. */
static struct conversation opened_by(struct conversation conversation, struct bytes sent)
{
    if (conversation.protocol || conversation.is_unreadable || !sent.size)
        return conversation;
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        enum opening opening = protocols[i]->opens(sent);
        if (opening == OPENS_SO)
            conversation.protocol = protocols[i];
        if (opening != OPENS_OTHERWISE)
            return conversation;
    }
    conversation.is_unreadable = true;
    return conversation;
}

void conversation_note(struct conversation *conversation, const char *bytes, size_t size)
{
    struct bytes sent = {bytes, size, false};
    *conversation = opened_by(*conversation, sent);
    if (conversation->protocol && conversation->protocol->note)
        conversation->protocol->note(conversation, sent);
}

bool conversation_read(const struct conversation *conversation, const char *bytes, size_t size,
                       struct statement *statement)
{
    struct bytes sent = {bytes, size, false};
    struct conversation opened = opened_by(*conversation, sent);
    if (opened.protocol)
        opened.protocol->read(&opened, sent, statement);
    if (!opened.protocol || !statement->text.size) {
        statement_release(statement);
        return false;
    }
    statement->protocol = opened.protocol->name;
    return true;
}

void conversation_prepare(struct conversation *conversation, const char *name, const char *sql)
{
    if (!conversation->prepared)
        conversation->prepared = json_object();
    json_t *prepared = conversation->prepared;
    if (json_object_size(prepared) >= MOST_PREPARED)
        json_object_del(prepared, json_object_iter_key(json_object_iter(prepared)));
    json_object_set_new_nocheck(prepared, name, json_string_nocheck(sql));
}

bool statement_begin(struct statement *statement)
{
    if (statement->text.size >= LONGEST_STATEMENT)
        return false;
    if (statement->text.size)
        buffer_printf(&statement->text, "; ");
    return true;
}

void statement_add_sql(struct statement *statement, const char *prefix, const char *sql)
{
    if (!sql || !*sql || !statement_begin(statement))
        return;
    buffer_printf(&statement->text, "%s%s", prefix, sql);
    /* Drivers send their own BEGIN along with a statement, and the longest is the user's. */
    if (strlen(sql) > statement->code.size) {
        buffer_release(&statement->code);
        buffer_add(&statement->code, sql, strlen(sql));
    }
}

void statement_release(struct statement *statement)
{
    buffer_release(&statement->text);
    buffer_release(&statement->code);
    statement->protocol = NULL;
}
