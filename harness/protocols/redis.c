/* Redis's protocol, in which a command is an array of strings. */
#include "harness/protocols/protocol.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <ctype.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 16, MOST_SCRIPTS = 500, LONGEST_COUNT = 9 };

struct command {
    struct bytes words[MOST_ARGUMENTS]; /* its name first */
    size_t count;
    bool has_more;
};

/* Where a command has its keys and options. An argument that is neither is a value. */
struct grammar {
    const char *commands;
    size_t keys;         /* this many of its first arguments */
    size_t first_option; /* before it, a value that reads like an option is still a value */
    const char *options;
};

static const struct grammar grammars[] = {
    {"SET", 1, 3, "NX XX GET EX PX EXAT PXAT KEEPTTL IFEQ IFNE"},
    {"GETEX", 1, 2, "EX PX EXAT PXAT PERSIST"},
    {"EXPIRE PEXPIRE EXPIREAT PEXPIREAT", 1, 3, "NX XX GT LT"},
    {"DEL UNLINK EXISTS MGET WATCH TOUCH", MOST_ARGUMENTS, 0, ""},
    {"RENAME RENAMENX RPOPLPUSH BRPOPLPUSH SMOVE COPY", 2, 0, ""},
    {"LMOVE BLMOVE", 2, 3, "LEFT RIGHT"},
    {"SCRIPT FUNCTION CLIENT CONFIG", 0, 1, "LOAD EXISTS SETNAME SETINFO GET SET"},
    {"XREAD XREADGROUP", 0, 1, "GROUP COUNT BLOCK NOACK STREAMS"},
    {"GET GETDEL GETSET SETNX SETEX PSETEX MSET MSETNX APPEND STRLEN INCR INCRBY INCRBYFLOAT DECR "
     "DECRBY TTL PTTL PERSIST TYPE HSET HSETNX HMSET HGET HMGET HGETALL HDEL HEXISTS HINCRBY HLEN "
     "HKEYS HVALS LPUSH RPUSH LPOP RPOP BLPOP BRPOP LRANGE LREM LLEN LTRIM LINDEX SADD SREM "
     "SISMEMBER SMEMBERS SCARD SPOP ZADD ZREM ZSCORE ZCARD ZINCRBY ZRANGE ZRANGEBYSCORE "
     "ZREMRANGEBYSCORE ZPOPMIN BZPOPMIN XADD XACK XDEL XLEN XRANGE XTRIM XCLAIM XAUTOCLAIM "
     "XPENDING PUBLISH JSON.SET JSON.GET JSON.DEL",
     1, 0, ""},
};

/*
 * By SHA-1. A store keeps a script for all of its connections, so one instance may run what another
 * has loaded.
 */
static json_t *scripts;

/* A line such as "*3" or "$5". -1 for anything else. */
static long take_count(struct bytes *sent, char sign)
{
    if (bytes_take_big(sent, 1) != (unsigned char)sign)
        return -1;
    struct bytes digits = bytes_take_until(sent, '\r');
    if (!digits.size || digits.size > LONGEST_COUNT || bytes_take_big(sent, 1) != '\n')
        return -1;
    long count = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (!isdigit((unsigned char)digits.data[i]))
            return -1;
        count = count * 10 + (digits.data[i] - '0');
    }
    return count;
}

static bool take_command(struct bytes *sent, struct command *command)
{
    long count = take_count(sent, '*');
    command->count = 0;
    for (long i = 0; i < count; i++) {
        long size = take_count(sent, '$');
        if (size < 0) {
            bytes_take(sent, SIZE_MAX);
            break;
        }
        struct bytes word = bytes_take(sent, (size_t)size);
        bytes_take(sent, 2);
        if (command->count < MOST_ARGUMENTS)
            command->words[command->count++] = word;
    }
    command->has_more = (long)command->count < count;
    return command->count && bytes_are_name(command->words[0], "._");
}

static enum opening opens(struct bytes first)
{
    struct command command;
    return take_command(&first, &command) ? OPENS_SO : OPENS_OTHERWISE;
}

static void keep_script(struct bytes script)
{
    unsigned char digest[SHA_DIGEST_LENGTH];
    char name[2 * SHA_DIGEST_LENGTH + 1];
    if (script.is_cut || json_object_size(scripts) >= MOST_SCRIPTS)
        return;
    SHA1((const unsigned char *)script.data, script.size, digest);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(name + 2 * i, 3, "%02x", digest[i]);
    if (!scripts)
        scripts = json_object();
    if (!json_object_get(scripts, name))
        json_object_set_new(scripts, name, json_stringn_nocheck(script.data, script.size));
}

static void note(struct conversation *conversation, struct bytes sent)
{
    (void)conversation;
    for (struct command command; take_command(&sent, &command);) {
        const struct bytes *words = command.words;
        if (command.count > 1 && bytes_are_among(words[0], "EVAL EVAL_RO"))
            keep_script(words[1]);
        else if (command.count > 2 && bytes_are_among(words[0], "SCRIPT") &&
                 bytes_are_among(words[1], "LOAD"))
            keep_script(words[2]);
    }
}

static void add_in_capitals(struct buffer *text, struct bytes word)
{
    for (size_t i = 0; i < word.size; i++)
        buffer_printf(text, "%c", toupper((unsigned char)word.data[i]));
}

/* The start of the key, up to the first byte that is not a letter, a digit or in `punctuation`. */
static struct bytes leading(struct bytes key, const char *punctuation)
{
    size_t size = 0;
    while (size < key.size && key.data[size] &&
           (isalnum((unsigned char)key.data[size]) || strchr(punctuation, key.data[size])))
        size++;
    return (struct bytes){key.data, size, key.is_cut && size == key.size};
}

/* Only the first part of a key is surely the program's own: the next may be a user or a tenant. */
static void add_key(struct buffer *text, struct bytes key)
{
    struct bytes prefix = leading(key, "_-");
    if (!bytes_are_name(prefix, "_-"))
        prefix = leading(key, "");
    bool is_whole = prefix.size == key.size;
    if (!bytes_are_name(prefix, "_-") ||
        (!is_whole && (!key.data[prefix.size] || !strchr(":#/.|_-{", key.data[prefix.size]))))
        buffer_printf(text, MASK);
    else
        buffer_printf(text, "%.*s%s", (int)(prefix.size + !is_whole), key.data,
                      is_whole ? "" : ELLIPSIS);
}

/*
 * A script is shown as the commands that it calls, such as "(GET, SET)". Its text may hold values.
 */
static void add_script(struct statement *statement, struct bytes script)
{
    static const char call[] = "call(";
    struct buffer called = {0};
    if (script.size > statement->code.size) {
        buffer_release(&statement->code);
        buffer_add(&statement->code, script.data, script.size);
    }
    buffer_printf(&statement->text, "(");
    for (const char *found; statement->text.size < LONGEST_STATEMENT &&
                            (found = memmem(script.data, script.size, call, strlen(call)));) {
        bytes_take(&script, (size_t)(found - script.data) + strlen(call));
        uint64_t quote = bytes_take_big(&script, 1);
        struct bytes name = leading(script, ".");
        if ((quote != '"' && quote != '\'') || !bytes_are_name(name, ".") ||
            bytes_are_among(name, buffer_text(&called)))
            continue;
        buffer_printf(&statement->text, "%s", called.size ? ", " : "");
        add_in_capitals(&statement->text, name);
        buffer_printf(&called, "%.*s ", (int)name.size, name.data);
    }
    buffer_printf(&statement->text, "%s)", called.size ? "" : "a script");
    buffer_release(&called);
}

static struct bytes script_of(const struct command *command)
{
    if (bytes_are_among(command->words[0], "EVAL EVAL_RO"))
        return command->words[1];
    const json_t *script = member_named(scripts, command->words[1].data, command->words[1].size);
    return (struct bytes){script ? json_string_value(script) : "", json_string_length(script),
                          false};
}

/* The script, the number of keys, the keys and the values. */
static void add_script_call(struct statement *statement, const struct command *command)
{
    char count[LONGEST_COUNT + 1];
    snprintf(count, sizeof count, "%.*s", (int)command->words[2].size, command->words[2].data);
    long keys = strtol(count, NULL, 10);
    buffer_printf(&statement->text, " ");
    add_script(statement, script_of(command));
    for (size_t i = 3; i < command->count; i++) {
        buffer_printf(&statement->text, " ");
        if ((long)i - 3 < keys)
            add_key(&statement->text, command->words[i]);
        else
            buffer_printf(&statement->text, MASK);
    }
}

static void add_arguments(struct buffer *text, const struct command *command)
{
    struct grammar grammar = {.options = ""};
    for (size_t i = 0; i < COUNT_OF(grammars); i++)
        if (bytes_are_among(command->words[0], grammars[i].commands))
            grammar = grammars[i];
    for (size_t i = 1; i < command->count; i++) {
        buffer_printf(text, " ");
        if (i <= grammar.keys)
            add_key(text, command->words[i]);
        else if (i >= grammar.first_option && bytes_are_among(command->words[i], grammar.options))
            add_in_capitals(text, command->words[i]);
        else
            buffer_printf(text, MASK);
    }
}

static void read_send(const struct conversation *conversation, struct bytes sent,
                      struct statement *statement)
{
    (void)conversation;
    for (struct command command; take_command(&sent, &command) && statement_begin(statement);) {
        add_in_capitals(&statement->text, command.words[0]);
        if (command.count > 2 &&
            bytes_are_among(command.words[0], "EVAL EVAL_RO EVALSHA EVALSHA_RO"))
            add_script_call(statement, &command);
        else
            add_arguments(&statement->text, &command);
        if (command.has_more)
            buffer_printf(&statement->text, " " ELLIPSIS);
    }
}

const struct protocol redis_protocol = {"redis", opens, note, read_send};
