/* Short ways to read jansson values. Every argument may be NULL, and results are borrowed. */
#ifndef IDEMRIG_BASE_JSON_H
#define IDEMRIG_BASE_JSON_H

#include <jansson.h>
#include <stdarg.h>
#include <stdbool.h>

/* A member of `object`; NULL, 0 or false when it is missing or of another type. */
const char *member_text(const json_t *object, const char *name);
json_int_t member_integer(const json_t *object, const char *name);
bool member_flag(const json_t *object, const char *name);
bool member_is(const json_t *object, const char *name, const char *text);

/* As member_text, with `usual` in place of NULL. */
const char *member_text_or(const json_t *object, const char *name, const char *usual);

/* The member whose name is the `size` bytes at `name`, which need not end in a NUL; or NULL. */
json_t *member_named(const json_t *object, const char *name, size_t size);

/* Whether two objects have the same text under that name. One that is missing counts as empty. */
bool members_agree(const json_t *one, const json_t *other, const char *name);

/* Whether the array `list` holds the string `text`. */
bool json_has_text(const json_t *list, const char *text);

/* `pointer` followed by one more token, escaped. The caller frees. */
char *pointer_join(const char *pointer, const char *token);

/* The first token of a pointer that has one, unescaped; moves past it. The caller frees. */
char *pointer_take(const char **pointer);

/* The first object in the array whose `member` is the string `text`, or NULL. */
json_t *json_find_where(const json_t *objects, const char *member, const char *text);

/* The value at an RFC 6901 pointer, or NULL. */
json_t *json_at(const json_t *root, const char *pointer);

/* Puts `value` (stolen, on failure too) at `pointer`, making the objects on the way. */
bool json_put_at(json_t *root, const char *pointer, json_t *value);

/* Removes the value at `pointer`, if there is one. */
void json_remove_at(json_t *root, const char *pointer);

/* A new string from any bytes: what is not UTF-8 becomes U+FFFD. */
json_t *json_from_bytes(const char *bytes, size_t size);

/* The same from a C string; NULL for NULL. */
json_t *json_from_text(const char *text);

/* The same from a format. jansson's own gives NULL if an argument is not UTF-8. */
json_t *json_from_format(const char *format, va_list arguments);

/* A string's own text, or any other value as compact JSON. The caller frees. */
char *json_to_text(const json_t *value);

#endif
