#include "harness/drivers/difference.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/input/credentials.h"
#include "harness/process/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DESCRIBED = 3,
    MOST_POINTERS = 12,
    DEEPEST = 32,
    EXCERPT_BYTES = 40,
    LEAD_BYTES = 16,     /* of an excerpt, before the first byte that differs */
    MASKED_BYTES = 8192, /* on each side of that byte, so that a secret there is seen whole */
    POINTER_BYTES = 80,
};

static size_t common_size(const struct buffer *one, const struct buffer *other)
{
    size_t size = 0;
    while (size < one->size && size < other->size && one->data[size] == other->data[size])
        size++;
    return size;
}

/* The bytes around `at`, masked as the value of a member of that name would be. */
static struct buffer masked_around(const struct buffer *whole, size_t at, const char *name)
{
    size_t start = at > MASKED_BYTES ? at - MASKED_BYTES : 0;
    size_t end = whole->size - at > MASKED_BYTES ? at + MASKED_BYTES : whole->size;
    struct buffer text = {0}, value = {0};
    if (name && name_is_credential(name))
        buffer_printf(&text, "\"%s\":", name);
    size_t named = text.size;
    buffer_add(&text, buffer_text(whole) + start, end - start);
    secrets_mask(&text);
    if (named <= text.size && (!named || text.data[named - 1] == ':'))
        buffer_add(&value, buffer_text(&text) + named, text.size - named);
    else
        buffer_printf(&value, CREDENTIAL_MASK);
    buffer_release(&text);
    return value;
}

/* Bytes that are not text are spelled out, or a mangled image would look like a sound one. */
static void add_excerpt(struct buffer *words, const struct buffer *text, size_t start)
{
    const char *from = buffer_text(text) + start;
    size_t size = text->size - start < EXCERPT_BYTES ? text->size - start : EXCERPT_BYTES;
    if (!memchr(from, '\0', size))
        size = text_whole_characters(from, size);
    struct buffer part = {0};
    buffer_add(&part, from, size);
    bool is_text = strlen(buffer_text(&part)) == size && text_is_utf8(buffer_text(&part));
    /* A string keeps its quotes. */
    const char *quote = *buffer_text(text) == '"' ? "\"" : "";
    if (start)
        buffer_printf(words, "%s…", quote);
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = from[i];
        if (byte == '\n')
            buffer_printf(words, "\\n");
        else if (iscntrl(byte) || (!isascii(byte) && !is_text))
            buffer_printf(words, "\\x%02x", byte);
        else
            buffer_add(words, &byte, 1);
    }
    if (start + size < text->size)
        buffer_printf(words, "…%s", quote);
    buffer_release(&part);
}

/* Adds " was ONE, then OTHER", with each cut down to where they part. */
static void add_contrast(struct buffer *words, const char *name, const char *quote,
                         const struct buffer *one, const struct buffer *other)
{
    size_t at = common_size(one, other);
    struct buffer sides[] = {masked_around(one, at, name), masked_around(other, at, name)};
    size_t common = common_size(&sides[0], &sides[1]);
    /* Masked, they may part only near the end of what was looked at, where a secret may be cut. */
    bool is_cut = one->size - at > MASKED_BYTES || other->size - at > MASKED_BYTES;
    if (buffers_are_equal(&sides[0], &sides[1]) ||
        (is_cut && common > (at < MASKED_BYTES ? at : MASKED_BYTES) + MASKED_BYTES / 2)) {
        buffer_printf(words, " differed in a secret");
    } else {
        bool are_short = sides[0].size <= EXCERPT_BYTES && sides[1].size <= EXCERPT_BYTES;
        size_t start = are_short || common <= LEAD_BYTES ? 0 : common - LEAD_BYTES;
        while (start && start < common && (sides[0].data[start] & 0xC0) == 0x80)
            start++; /* past the rest of a character */
        for (size_t i = 0; i < 2; i++) {
            buffer_printf(words, "%s%s", i ? ", then " : " was ", quote);
            add_excerpt(words, &sides[i], start);
            buffer_printf(words, "%s", quote);
        }
    }
    buffer_release(&sides[0]);
    buffer_release(&sides[1]);
}

/* Counts one more place. If there is room to describe it, begins to and returns true. */
static bool add_place(struct difference *difference, const char *what)
{
    if (++difference->count > MOST_DESCRIBED)
        return false;
    struct buffer name = {0};
    buffer_printf(&name, "%s", what);
    secrets_mask(&name);
    size_t shown = text_whole_characters(name.data, POINTER_BYTES);
    buffer_printf(&difference->words, "%s%.*s%s", difference->words.size ? "; " : "", (int)shown,
                  name.data, shown < name.size ? "…" : "");
    buffer_release(&name);
    return true;
}

static struct buffer spell(const json_t *value)
{
    struct buffer text = {0};
    char *dumped = value ? json_dump_exact(value, JSON_COMPACT) : NULL;
    buffer_printf(&text, "%s", dumped ? dumped : "missing");
    free(dumped);
    return text;
}

/* Where in two bodies the comparison has got to. */
struct position {
    const char *pointer;
    const char *name; /* of the nearest member, which may mark its value as a credential */
    int depth;
};

static void add_leaf(struct difference *difference, struct position at, const json_t *one,
                     const json_t *other)
{
    if (!difference->pointers)
        difference->pointers = json_array();
    if (*at.pointer && json_array_size(difference->pointers) < MOST_POINTERS)
        json_array_append_new(difference->pointers, json_from_text(at.pointer));
    if (!add_place(difference, *at.pointer ? at.pointer : "the body"))
        return;
    struct buffer first = spell(one), second = spell(other);
    add_contrast(&difference->words, at.name, "", &first, &second);
    buffer_release(&first);
    buffer_release(&second);
}

static void compare(struct difference *difference, struct position at, const json_t *one,
                    const json_t *other);

static void compare_part(struct difference *difference, struct position at, const char *token,
                         const json_t *one, const json_t *other)
{
    char *pointer = pointer_join(at.pointer, token);
    compare(difference, (struct position){pointer, at.name, at.depth + 1}, one, other);
    free(pointer);
}

static void compare_members(struct difference *difference, struct position at, const json_t *one,
                            const json_t *other)
{
    const json_t *value;
    json_object_foreach ((json_t *)one, at.name, value)
        compare_part(difference, at, at.name, value, json_object_get(other, at.name));
    json_object_foreach ((json_t *)other, at.name, value)
        if (!json_object_get(one, at.name))
            compare_part(difference, at, at.name, NULL, value);
}

static void compare_items(struct difference *difference, struct position at, const json_t *one,
                          const json_t *other)
{
    for (size_t i = 0; i < json_array_size(one) || i < json_array_size(other); i++) {
        char *index = text_format("%zu", i);
        compare_part(difference, at, index, json_array_get(one, i), json_array_get(other, i));
        free(index);
    }
}

static bool has_members(const json_t *value)
{
    return json_is_object(value) && !json_large_number(value);
}

static void compare(struct difference *difference, struct position at, const json_t *one,
                    const json_t *other)
{
    if (one == other || json_equal(one, other))
        return;
    if (at.depth < DEEPEST && has_members(one) && has_members(other))
        compare_members(difference, at, one, other);
    else if (at.depth < DEEPEST && json_is_array(one) && json_is_array(other))
        compare_items(difference, at, one, other);
    else
        add_leaf(difference, at, one, other);
}

void difference_add_values(struct difference *difference, const char *pointer, const json_t *one,
                           const json_t *other)
{
    const char *slash = strrchr(pointer, '/');
    compare(difference, (struct position){pointer, slash ? slash + 1 : NULL, 0}, one, other);
}

void difference_add_texts(struct difference *difference, const char *what, const char *one,
                          const char *other)
{
    if (text_is(one, other) || !add_place(difference, what))
        return;
    struct buffer first = {0}, second = {0};
    buffer_printf(&first, "%s", one);
    buffer_printf(&second, "%s", other);
    add_contrast(&difference->words, NULL, "", &first, &second);
    buffer_release(&first);
    buffer_release(&second);
}

void difference_add_bodies(struct difference *difference, const struct buffer *one,
                           const struct buffer *other)
{
    if (buffers_are_equal(one, other))
        return;
    json_auto_t *first = json_load_exact(buffer_text(one), one->size);
    json_auto_t *second = json_load_exact(buffer_text(other), other->size);
    if (first && second && !json_equal(first, second)) {
        difference_add_values(difference, "", first, second);
    } else if (add_place(difference, "the body")) {
        add_contrast(&difference->words, NULL, "`", one, other);
        buffer_printf(&difference->words, " (from byte %zu of %zu", common_size(one, other) + 1,
                      one->size);
        if (one->size != other->size)
            buffer_printf(&difference->words, " and %zu", other->size);
        buffer_printf(&difference->words, ")");
    }
}

char *difference_take_words(struct difference *difference)
{
    if (difference->count > MOST_DESCRIBED)
        buffer_printf(&difference->words, "; and %zu more", difference->count - MOST_DESCRIBED);
    char *words = buffer_take(&difference->words);
    difference_release(difference);
    return words;
}

void difference_release(struct difference *difference)
{
    buffer_release(&difference->words);
    json_decref(difference->pointers);
    *difference = (struct difference){0};
}
