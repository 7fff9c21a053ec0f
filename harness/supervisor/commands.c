/*
 * Names what is sent to a store by the first well-known verb in it. A fixed list keeps the name
 * the same from one request to the next, whatever lengths, hashes or ciphertext surround it.
 */
#include "harness/supervisor/task.h"

#include "harness/base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { SEARCHED_BYTES = 96 };

static const char *const verbs[] = {
    "BEGIN", "COMMIT",    "ROLLBACK", "SAVEPOINT", "SELECT", "INSERT", "UPDATE",  "DELETE",
    "WITH",  "SET",       "SETNX",    "SETEX",     "GET",    "DEL",    "EXPIRE",  "HSET",
    "HGET",  "HGETALL",   "INCR",     "LPUSH",     "RPUSH",  "XADD",   "EVALSHA", "EVAL",
    "WATCH", "MULTI",     "EXEC",     "PING",      "POST",   "PUT",    "PATCH",   "SADD",
    "SREM",  "SISMEMBER", "HSETNX",   "HDEL",      "MGET",   "GETDEL", "PEXPIRE",
};

static const char *verb_at(const char *text, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        size_t length = strlen(verbs[i]);
        if (length <= size && strncasecmp(text, verbs[i], length) == 0 &&
            (length == size || !isalpha((unsigned char)text[length])))
            return verbs[i];
    }
    return NULL;
}

/* Up to three plain words: the label stops short of values, which may be secret. */
static int count_plain(const char *text, size_t size)
{
    size_t length = 0;
    for (int spaces = 0; length < size; length++) {
        unsigned char next = text[length];
        spaces += next == ' ';
        if (spaces == 3 || !(isalpha(next) || (next && strchr(" _/", next))))
            break;
    }
    while (length && text[length - 1] == ' ')
        length--;
    return (int)length;
}

void commands_describe(struct step *step)
{
    for (size_t at = 0; at < step->payload_size && at < SEARCHED_BYTES; at++) {
        const char *text = step->payload + at;
        size_t size = step->payload_size - at;
        const char *verb = verb_at(text, size);
        if (verb) {
            snprintf(step->detail, sizeof step->detail, "%s", verb);
            snprintf(step->label, sizeof step->label, "%.*s", count_plain(text, size), text);
            return;
        }
    }
}
