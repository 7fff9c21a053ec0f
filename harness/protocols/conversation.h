/*
 * Reads what a client sends to its store on one connection, as PostgreSQL, MySQL, MongoDB or Redis.
 * The first bytes say which. The bytes may be anything, and may be cut off anywhere.
 *
 * Each send is read by itself, and only if it starts with a well-formed message. Following the
 * stream instead would go wrong for good after a send that the kernel took only a part of.
 */
#ifndef IDEMRIG_PROTOCOLS_CONVERSATION_H
#define IDEMRIG_PROTOCOLS_CONVERSATION_H

#include "harness/base/text.h"

struct conversation;

/* What one send asks of the store. Zeroed, it is empty. */
struct statement {
    const char *protocol; /* "postgres", "mysql", "mongodb" or "redis". Static */
    struct buffer text;   /* for people, with every value masked */
    struct buffer code;   /* the SQL or script to look for in the sources. Never to be shown */
};

void statement_release(struct statement *statement);

struct conversation *conversation_new(void);
void conversation_free(struct conversation *conversation);

/* False once no send can change how later ones are read, so that they need not be fetched. */
bool conversation_listens(const struct conversation *conversation);

/* Takes note of a send that is being made, such as one that prepares a statement. Once for each. */
void conversation_note(struct conversation *conversation, const char *bytes, size_t size);

/* Reads a send that has not been noted yet. False, leaving `statement` empty, if it cannot. */
bool conversation_read(const struct conversation *conversation, const char *bytes, size_t size,
                       struct statement *statement);

#endif
