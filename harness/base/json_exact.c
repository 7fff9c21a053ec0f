#include "harness/base/json_exact.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* A stand-in's only member. U+FDD0 is one of the characters that Unicode keeps for inner use. */
#define STAND_IN "\uFDD0number"
#define NUMBER_CHARACTERS "0123456789+-.eE"
#define BLANKS " \n"

enum { LOAD_FLAGS = JSON_DECODE_ANY | JSON_ALLOW_NUL };

static bool is_too_large(const char *number, size_t size)
{
    json_error_t flaw;
    json_t *value = json_loadb(number, size, LOAD_FLAGS, &flaw);
    bool too_large = !value && json_error_code(&flaw) == json_error_numeric_overflow &&
                     (size_t)flaw.position == size;
    json_decref(value);
    return too_large;
}

/* The size of the string or number that `text` starts with, or 1 for anything else. */
static size_t token_size(const char *text, size_t available)
{
    size_t size = 0;
    if (*text == '"') {
        for (size = 1; size < available && text[size] != '"'; size++)
            size += text[size] == '\\';
        return size < available ? size + 1 : available;
    }
    while (size < available && text[size] && strchr(NUMBER_CHARACTERS, text[size]))
        size++;
    return size ? size : 1;
}

static bool is_too_long(const char *number, size_t size)
{
    size_t digits = 0;
    size_t significant = 0; /* from the first to the last that is not 0 */
    for (size_t i = 0; i < size && !strchr("eE", number[i]); i++) {
        bool counts = number[i] >= '1' && number[i] <= '9';
        digits += counts || (digits && number[i] == '0');
        significant = counts ? digits : significant;
    }
    json_auto_t *value = significant > DBL_DIG ? json_loadb(number, size, LOAD_FLAGS, NULL) : NULL;
    return json_is_real(value);
}

static json_t *load_wrapping(const char *text, size_t size,
                             bool (*needs_stand_in)(const char *number, size_t size))
{
    struct buffer wrapped = {0};
    for (size_t at = 0; at < size;) {
        size_t token = token_size(text + at, size - at);
        if (token > 1 && text[at] != '"' && needs_stand_in(text + at, token))
            buffer_printf(&wrapped, "{\"" STAND_IN "\":\"%.*s\"}", (int)token, text + at);
        else
            buffer_add(&wrapped, text + at, token);
        at += token;
    }
    json_t *value = json_loadb(buffer_text(&wrapped), wrapped.size, LOAD_FLAGS, NULL);
    buffer_release(&wrapped);
    return value;
}

json_t *json_load_exact(const char *text, size_t size)
{
    json_error_t flaw;
    json_t *value = json_loadb(text, size, LOAD_FLAGS, &flaw);
    if (value || json_error_code(&flaw) != json_error_numeric_overflow)
        return value;
    return load_wrapping(text, size, is_too_large);
}

json_t *json_load_keeping_decimals(const char *text)
{
    return load_wrapping(text, strlen(text), is_too_long);
}

const char *json_large_number(const json_t *value)
{
    return json_object_size(value) == 1 ? json_string_value(json_object_get(value, STAND_IN))
                                        : NULL;
}

/* Moves past blanks and then `expected`. NULL if that is not next, or if `text` is NULL. */
static const char *skip(const char *text, const char *expected)
{
    if (!text)
        return NULL;
    text += strspn(text, BLANKS);
    return text_starts(text, expected) ? text + strlen(expected) : NULL;
}

char *json_dump_exact(const json_t *value, size_t layout)
{
    /* 15 digits give back any decimal that a person typed: 19.9, not 19.899999999999999. */
    char *dumped = must(json_dumps(value, layout | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    if (!strstr(dumped, STAND_IN))
        return dumped;
    struct buffer text = {0};
    for (const char *at = dumped; *at;) {
        const char *number = *at == '{' ? skip(skip(at + 1, "\"" STAND_IN "\":"), "\"") : NULL;
        size_t size = number ? strspn(number, NUMBER_CHARACTERS) : 0;
        const char *end = size ? skip(skip(number + size, "\""), "}") : NULL;
        buffer_add(&text, end ? number : at, end ? size : 1);
        at = end ? end : at + 1;
    }
    free(dumped);
    return buffer_take(&text);
}
