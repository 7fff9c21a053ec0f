/*
 * The protocol of MySQL and MariaDB. A packet is a length, a sequence number and a body.
 *
 * A prepared statement is run by an id that only the server's reply holds, and replies are not
 * seen. But a connection's ids count up by one: from 1 in MySQL, and in MariaDB from wherever an
 * earlier connection stopped. Each id that is used narrows down where they began.
 */
#include "harness/protocols/protocol.h"

#include "harness/protocols/sql.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COM_QUERY = 0x03, COM_STMT_PREPARE = 0x16, COM_STMT_EXECUTE = 0x17, COM_STMT_CLOSE = 0x19 };
enum { CLIENT_COMPRESS = 0x20, CLIENT_PROTOCOL_41 = 0x200, CLIENT_SSL = 0x800 };
enum { CLIENT_ZSTD = 1 << 26, RESERVED_ZEROS = 19 };

/* MariaDB's id for the statement that was prepared last. */
#define LATEST_ID UINT32_MAX

static enum opening opens(struct bytes first)
{
    static const char zeros[RESERVED_ZEROS];
    uint64_t length = bytes_take_little(&first, 3);
    if (bytes_take_little(&first, 1) != 1 || length != first.size)
        return OPENS_OTHERWISE;
    uint64_t flags = bytes_take_little(&first, 4);
    bytes_take(&first, 5); /* the longest packet, and the character set */
    struct bytes reserved = bytes_take(&first, sizeof zeros);
    bool is_plain = !(flags & (CLIENT_SSL | CLIENT_COMPRESS | CLIENT_ZSTD));
    return flags & CLIENT_PROTOCOL_41 && is_plain && !reserved.is_cut &&
                   memcmp(reserved.data, zeros, sizeof zeros) == 0
               ? OPENS_SO
               : OPENS_OTHERWISE;
}

/* Only the first packet of a command has the sequence number 0. */
static bool take_command(struct bytes *sent, int *command, struct bytes *body)
{
    uint64_t length = bytes_take_little(sent, 3);
    if (bytes_take_little(sent, 1) || !length || !sent->size)
        return false;
    *body = bytes_take(sent, length);
    *command = (int)bytes_take_little(body, 1);
    return true;
}

struct ordinal_name {
    char text[24];
};

static struct ordinal_name name_of(int64_t ordinal)
{
    struct ordinal_name name;
    snprintf(name.text, sizeof name.text, "%lld", (long long)ordinal);
    return name;
}

static const char *prepared_as(const struct conversation *conversation, int64_t ordinal)
{
    return json_string_value(json_object_get(conversation->prepared, name_of(ordinal).text));
}

/* Narrows the offset down by an id that is in use. One that fits no offset starts afresh. */
static void learn_from_id(struct conversation *conversation, int64_t id)
{
    int64_t least = id - conversation->preparations, most = id - 1;
    if (id == LATEST_ID || least > most)
        return;
    bool fits = least <= conversation->most_offset && most >= conversation->least_offset;
    if (!fits || least > conversation->least_offset)
        conversation->least_offset = least;
    if (!fits || most < conversation->most_offset)
        conversation->most_offset = most;
}

static void note(struct conversation *conversation, struct bytes sent)
{
    int command;
    for (struct bytes body; take_command(&sent, &command, &body);) {
        if (command == COM_STMT_PREPARE) {
            char *sql = sql_mask(body, SQL_MYSQL);
            conversation_prepare(conversation, name_of(++conversation->preparations).text, sql);
            free(sql);
        } else if ((command == COM_STMT_EXECUTE || command == COM_STMT_CLOSE) && body.size >= 4) {
            int64_t id = (int64_t)bytes_take_little(&body, 4);
            learn_from_id(conversation, id);
            if (command == COM_STMT_CLOSE &&
                conversation->least_offset == conversation->most_offset)
                json_object_del(conversation->prepared,
                                name_of(id - conversation->least_offset).text);
        }
    }
}

/* NULL while it could be one of several: no name is better than a wrong one. */
static const char *find_prepared(const struct conversation *conversation, int64_t id)
{
    if (id == LATEST_ID)
        return prepared_as(conversation, conversation->preparations);
    struct conversation narrowed = *conversation;
    learn_from_id(&narrowed, id);
    bool is_known = narrowed.least_offset == narrowed.most_offset;
    return is_known ? prepared_as(conversation, id - narrowed.least_offset) : NULL;
}

/* MySQL 8 puts a count of attributes and a 1 before the SQL. Attributes hold values. */
static char *read_query(struct bytes body)
{
    if (body.size >= 2 && body.data[1] == 1 && bytes_take_big(&body, 2) != 1)
        return NULL;
    return sql_mask(body, SQL_MYSQL);
}

static void read_send(const struct conversation *conversation, struct bytes sent,
                      struct statement *statement)
{
    int command;
    char *just_prepared = NULL;
    for (struct bytes body; take_command(&sent, &command, &body);) {
        if (command == COM_QUERY) {
            char *sql = read_query(body);
            statement_add_sql(statement, "", sql);
            free(sql);
        } else if (command == COM_STMT_PREPARE) {
            free(just_prepared);
            just_prepared = sql_mask(body, SQL_MYSQL);
        } else if (command == COM_STMT_EXECUTE && body.size >= 4) {
            int64_t id = (int64_t)bytes_take_little(&body, 4);
            bool is_pipelined = id == LATEST_ID && just_prepared;
            statement_add_sql(statement, "",
                              is_pipelined ? just_prepared : find_prepared(conversation, id));
        }
    }
    if (!statement->text.size)
        statement_add_sql(statement, "prepare ", just_prepared);
    free(just_prepared);
}

const struct protocol mysql_protocol = {"mysql", opens, note, read_send};
