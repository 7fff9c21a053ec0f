/* Reading what is sent to a store. tests/fuzz/protocols.c gives the readers hostile bytes. */
#include "harness/protocols/brief.h"
#include "harness/protocols/conversation.h"
#include "harness/protocols/sql.h"
#include "tests/support/values.h"

#include <string.h>

#define UNREAD "(unread)"

/* A literal with any NULs in it, as two arguments. */
#define BYTES(literal) literal, sizeof(literal) - 1

static struct conversation *conversation;
static struct buffer pending; /* the next send */

static void add_number(struct buffer *bytes, size_t number, int size, bool is_big)
{
    for (int i = 0; i < size; i++)
        buffer_add(bytes, &(char){(char)(number >> 8 * (is_big ? size - 1 - i : i))}, 1);
}

/*
 * Reads the pending bytes and then makes them. No start of them may show the value "hush" either.
 */
static const char *send_pending(void)
{
    const char *text = UNREAD;
    for (size_t size = 0; size <= pending.size; size++) {
        struct statement statement = {0};
        bool is_read = conversation_read(conversation, buffer_text(&pending), size, &statement);
        text = is_read ? kept_text(buffer_take(&statement.text)) : UNREAD;
        statement_release(&statement);
        if (strstr(text, "hush"))
            fail_msg("the first %zu bytes show a value: %s", size, text);
    }
    conversation_note(conversation, buffer_text(&pending), pending.size);
    buffer_release(&pending);
    return text;
}

#define assert_sends(expected) assert_string_equal(send_pending(), expected)

static void connect_with(const char *bytes, size_t size)
{
    if (conversation)
        conversation_free(conversation);
    conversation = conversation_new();
    conversation_note(conversation, bytes, size);
}

static const char *masked(const char *sql, enum sql_dialect dialect)
{
    return kept_text(sql_mask((struct bytes){sql, strlen(sql), false}, dialect));
}

static void sql_loses_its_literals_and_comments(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {" SELECT a1,\n\t\"b 2\" FROM t WHERE c = $1;", "SELECT a1, \"b 2\" FROM t WHERE c = $1"},
        {"VALUES ('it''s', -1.5e-3, .5, 0xFF, TRUE, NULL)", "VALUES (?, ?, ?, ?, ?, NULL)"},
        {"VALUES (E'a\\\\', x'00', '\\x01'::bytea, b)", "VALUES (?, ?, ?::bytea, b)"},
        {"SELECT $$a'b$$, $x$ $$ $x$, c", "SELECT ?, ?, c"},
        {"SELECT /* a /* b */ user='c' */ d -- e\n, f", "SELECT d , f"},
        {"VALUES ('a\\', 'b c')", "VALUES (?…"},
        {"VALUES ('never closed", "VALUES (?…"},
        {"-- nothing", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(masked(cases[i][0], SQL_POSTGRES), cases[i][1]);
    assert_string_equal(masked("SET `a'` = \"b\", c = _binary'd' # e", SQL_MYSQL),
                        "SET `a'` = ?, c = ?");
    assert_string_equal(masked("SET a = a--1, b = 'c\nd'", SQL_MYSQL), "SET a = a-?, b = ?");
}

static void postgres(char type, const char *body, size_t size)
{
    buffer_add(&pending, &type, 1);
    add_number(&pending, size + 4, 4, true);
    buffer_add(&pending, body, size);
}

#define POSTGRES_START "\0\0\0\x10\0\3\0\0user\0a\0\0"
#define SSL_REQUEST "\0\0\0\x08\x04\xd2\x16\x2f"

static void postgres_statements_are_read_however_they_are_prepared(void **state)
{
    (void)state;
    connect_with(BYTES(POSTGRES_START));
    postgres('p', BYTES("hush\0"));
    assert_sends(UNREAD);
    postgres('Q', BYTES("DELETE FROM t WHERE a = 'hush'\0"));
    assert_sends("DELETE FROM t WHERE a = ?");
    postgres('P', BYTES("s1\0UPDATE t SET a = $1\0\0\0"));
    assert_sends("prepare UPDATE t SET a = $1");
    postgres('P', BYTES("\0BEGIN\0\0\0"));
    postgres('B', BYTES("\0\0\0\0\0\0\0\0"));
    postgres('B', BYTES("\0s1\0\0\0\0\1\0\0\0\4hush\0\0"));
    postgres('S', BYTES(""));
    assert_sends("BEGIN; UPDATE t SET a = $1");
    postgres('B', BYTES("\0s2\0\0\0\0\0\0\0"));
    assert_sends(UNREAD);

    postgres('P', BYTES("\0SELECT a\0\0\0"));
    postgres('S', BYTES(""));
    send_pending();
    postgres('B', BYTES("\0\0\0\0\0\0\0\0"));
    assert_sends("SELECT a");
    buffer_printf(&pending, "Quietly the rest of a long value goes by: hush");
    assert_sends(UNREAD);
}

static void encryption_leaves_nothing_to_read_unless_it_is_turned_down(void **state)
{
    (void)state;
    connect_with(BYTES(SSL_REQUEST));
    conversation_note(conversation, BYTES(POSTGRES_START));
    postgres('Q', BYTES("COMMIT\0"));
    assert_sends("COMMIT");

    connect_with(BYTES(SSL_REQUEST));
    conversation_note(conversation, BYTES("\x16\3\1\0\5\1\0\0\1\0"));
    assert_false(conversation_listens(conversation));
    postgres('Q', BYTES("COMMIT\0"));
    assert_sends(UNREAD);

    connect_with(BYTES("POST / HTTP/1.1\r\n\r\n"));
    buffer_printf(&pending, "*1\r\n$4\r\nPING\r\n");
    assert_sends(UNREAD);
}

static void mysql(const char *body, size_t size)
{
    add_number(&pending, size, 4, false);
    buffer_add(&pending, body, size);
}

static void connect_to_mysql(char flags)
{
    const char response[36] = {32, 0, 0, 1, 0, flags};
    connect_with(response, sizeof response);
}

static void mysql_statements_are_known_by_ids_that_count_up_from_anywhere(void **state)
{
    (void)state;
    connect_to_mysql(0x02);
    mysql(BYTES("\3SELECT 'hush'"));
    assert_sends("SELECT ?");
    mysql(BYTES("\3\0\1SELECT a"));
    assert_sends("SELECT a");
    mysql(BYTES("\3\1\1\0\1\xfe\0\1a\4hushSELECT a"));
    assert_sends(UNREAD);

    mysql(BYTES("\x16SELECT one"));
    assert_sends("prepare SELECT one");
    mysql(BYTES("\x17\x29\0\0\0\0\1\0\0\0hush"));
    assert_sends("SELECT one");
    mysql(BYTES("\x16SELECT two"));
    mysql(BYTES("\x17\xff\xff\xff\xff\0\1\0\0\0"));
    assert_sends("SELECT two");
    mysql(BYTES("\x17\x29\0\0\0\0\1\0\0\0"));
    mysql(BYTES("\x17\x2a\0\0\0\0\1\0\0\0"));
    assert_sends("SELECT one; SELECT two");

    connect_to_mysql(0x0a); /* with TLS */
    mysql(BYTES("\3SELECT a"));
    assert_sends(UNREAD);
}

static void a_mysql_id_that_may_be_either_statement_is_not_guessed(void **state)
{
    (void)state;
    connect_to_mysql(0x02);
    mysql(BYTES("\x16SELECT one"));
    mysql(BYTES("\x16SELECT two"));
    send_pending();
    mysql(BYTES("\x17\x08\0\0\0\0\1\0\0\0"));
    assert_sends(UNREAD);
    mysql(BYTES("\x17\x07\0\0\0\0\1\0\0\0"));
    assert_sends("SELECT one");
}

/* Only what the tests need: objects, arrays, strings and booleans. */
static void add_bson(struct buffer *bytes, json_t *document)
{
    struct buffer body = {0};
    void *member = json_object_iter(document);
    for (size_t i = 0; i < json_object_size(document) + json_array_size(document); i++) {
        json_t *value = member ? json_object_iter_value(member) : json_array_get(document, i);
        int type = json_is_string(value)   ? 2
                   : json_is_object(value) ? 3
                   : json_is_array(value)  ? 4
                                           : 8;
        const char *name = member ? json_object_iter_key(member) : "0";
        add_number(&body, type, 1, false);
        buffer_add(&body, name, strlen(name) + 1);
        if (type == 2) {
            add_number(&body, json_string_length(value) + 1, 4, false);
            buffer_add(&body, json_string_value(value), json_string_length(value) + 1);
        } else if (type == 8) {
            add_number(&body, json_is_true(value), 1, false);
        } else {
            add_bson(&body, value);
        }
        member = json_object_iter_next(document, member);
    }
    add_number(bytes, body.size + 5, 4, false);
    buffer_add(bytes, buffer_text(&body), body.size + 1);
    buffer_release(&body);
}

static void mongodb(const char *command, const char *update)
{
    struct buffer body = {0}, document = {0};
    buffer_add(&body, BYTES("\1\0\0\0\0\0\0\0\xdd\7\0\0\0\0\0\0\0"));
    add_bson(&body, yaml(command));
    if (update) {
        add_bson(&document, yaml(update));
        add_number(&body, 1, 1, false);
        add_number(&body, 4 + sizeof "updates" + document.size, 4, false);
        buffer_add(&body, "updates", sizeof "updates");
        buffer_add(&body, document.data, document.size);
    }
    add_number(&pending, body.size + 4, 4, false);
    buffer_add(&pending, body.data, body.size);
    buffer_release(&document);
    buffer_release(&body);
}

static void mongodb_commands_keep_their_shape_and_options(void **state)
{
    (void)state;
    connect_with(BYTES(""));
    mongodb("{find: keys, filter: {_id: hush}, lsid: {id: hush}, $db: app}", NULL);
    assert_sends("find keys filter: {_id: ?}");
    assert_false(conversation_listens(conversation));
    mongodb("{update: keys}",
            "{q: {a: hush}, u: {$set: {new: true, hush1234: [hush]}}, upsert: true}");
    assert_sends("update keys updates: [{q: {a: ?}, u: {$set: {new: ?, ?: [?]}}, upsert: true}]");
    mongodb("{insert: notes, documents: [{upsert: true}]}", NULL);
    assert_sends("insert notes documents: [{upsert: ?}]");
    mongodb("{createUser: hush, pwd: hush}", NULL);
    assert_sends("createUser pwd: ?");
}

/* Its words have bars between them. */
static void redis(const char *command)
{
    size_t count = 1;
    for (const char *at = command; *at; at++)
        count += *at == '|';
    buffer_printf(&pending, "*%zu\r\n", count);
    for (size_t size; count--; command += size + (count > 0)) {
        size = strcspn(command, "|");
        buffer_printf(&pending, "$%zu\r\n%.*s\r\n", size, (int)size, command);
    }
}

static void redis_commands_keep_their_options_and_the_start_of_their_keys(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"AUTH|hush", "AUTH ?"},
        {"set|idem:hush:7|hush|nx|EX|60", "SET idem:… ? NX EX ?"},
        {"SET|idem#a|NX", "SET idem#… ?"},
        {"RPUSH|notes|hush", "RPUSH notes ?"},
        {"DEL|lock_92a9f3|92a9f3|abcdefab-1234|hush@example.com", "DEL lock_… ? ? ?"},
        {"NEWFANGLED|hush|NX", "NEWFANGLED ? ?"},
        {"EVALSHA|0000|1|idem:a|hush", "EVALSHA (a script) idem:… ?"},
        {"EVAL|redis.call('get', 'hush') redis.pcall(\"DEL\") redis.call('GET')|0|hush",
         "EVAL (GET, DEL) ?"},
        {"SCRIPT|LOAD|return redis.call('PING')", "SCRIPT LOAD ?"},
        {"EVALSHA|9e15db9d82a8a2f2029845f70d37494af8690c35|0", "EVALSHA (PING)"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        connect_with(BYTES(""));
        redis(cases[i][0]);
        assert_sends(cases[i][1]);
    }
    redis("MULTI");
    redis("INCR|count");
    redis("EXEC");
    assert_sends("MULTI; INCR count; EXEC");
}

static void a_long_statement_loses_its_lists_before_its_end(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"db: INSERT INTO t (a, b) VALUES (?, ?)", "db: INSERT INTO t (a, b) VALUES (?, ?)"},
        {"db: INSERT INTO keys (workspace, user_name, request_hash) VALUES (?, ?, ?) ON CONFLICT "
         "DO NOTHING",
         "db: INSERT INTO keys (…) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"},
        {"db: SELECT request_hash, state, token, changed_at FROM keys WHERE workspace = $1 AND "
         "user_name = $2 AND name = $3 FOR UPDATE",
         "db: SELECT … FROM keys WHERE workspace = $1 AND user_name = $2 AND name = $3 …"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(kept_text(statement_in_brief(cases[i][0])), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sql_loses_its_literals_and_comments),
        cmocka_unit_test(postgres_statements_are_read_however_they_are_prepared),
        cmocka_unit_test(encryption_leaves_nothing_to_read_unless_it_is_turned_down),
        cmocka_unit_test(mysql_statements_are_known_by_ids_that_count_up_from_anywhere),
        cmocka_unit_test(a_mysql_id_that_may_be_either_statement_is_not_guessed),
        cmocka_unit_test(mongodb_commands_keep_their_shape_and_options),
        cmocka_unit_test(redis_commands_keep_their_options_and_the_start_of_their_keys),
        cmocka_unit_test(a_long_statement_loses_its_lists_before_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
