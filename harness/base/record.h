/*
 * Copies between a struct and a JSON object, by a table of its fields. Logic then reads only the
 * struct, where a misspelt name does not compile, and each key is spelt in one place.
 */
#ifndef IDEMRIG_BASE_RECORD_H
#define IDEMRIG_BASE_RECORD_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How one C type is copied. A zeroed field is one that is not set. */
struct field_type {
    void (*read)(const json_t *value, void *field);
    json_t *(*write)(const void *field); /* a new reference, or NULL if the field is not set */
};

extern const struct field_type field_flag;    /* bool */
extern const struct field_type field_integer; /* int64_t */
extern const struct field_type field_text;    /* const char *, borrowed from the object */
extern const struct field_type field_word;  /* const char *, interned, so it outlives the object */
extern const struct field_type field_value; /* const json_t *, borrowed from the object */

/* A table ends with a row that has no key. */
struct field {
    const char *key;
    const struct field_type *type;
    size_t offset;
};

/* A row whose type follows from the member's, which must be one of the above but for a word. */
/* clang-format off */
#define FIELD_AS(key, record, member)                                     \
    {key,                                                                 \
     _Generic(((record *)0)->member,                                      \
              bool: &field_flag,         int64_t: &field_integer,         \
              const char *: &field_text, const json_t *: &field_value),   \
     offsetof(record, member)}

/* The same for a member that has its key's name. */
#define FIELD(record, member) FIELD_AS(#member, record, member)

/* Rows of any other type. */
#define FIELD_OF_AS(type, key, record, member) {key, &(type), offsetof(record, member)}
#define FIELD_OF(type, record, member) FIELD_OF_AS(type, #member, record, member)
/* clang-format on */

/* Sets the fields that `object` has, and leaves the others. `object` may be NULL. */
void record_read(const struct field *fields, const json_t *object, void *record);

/* The fields that are set, as a new object. */
json_t *record_write(const struct field *fields, const void *record);

/* A copy of `text` that lasts as long as the process. Equal texts share one. NULL gives NULL. */
const char *text_intern(const char *text);

#endif
