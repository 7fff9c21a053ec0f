/* The named texts in a drafted write, any of which may become its key or its marker. */
#ifndef IDEMRIG_RUNNER_INIT_WRITE_FIELDS_H
#define IDEMRIG_RUNNER_INIT_WRITE_FIELDS_H

#include "harness/base/list.h"

#include <jansson.h>
#include <stdbool.h>

struct write_field {
    char *name;
    char *value;
    char *pointer;  /* from the write to the string that is, or holds, the value */
    size_t offset;  /* of the value in that string */
    bool is_member; /* the string is the value alone, and only maps lead to it */
    bool is_text;   /* false for a number of a `json` body, which stands in no string */
};

/*
 * Those of the headers, the body and then the query, as struct write_field. In a raw body they are
 * found if it looks like JSON, XML or a form.
 */
struct list write_fields_list(const json_t *write);
/* Likewise the numbers of the body and the query, be they JSON's or written in a text. */
struct list write_numbers_list(const json_t *write);
void write_fields_release(struct list *fields);

/* Puts `text` in the field's place. Any other field of the same string is then out of date. */
void write_field_replace(json_t *write, const struct write_field *field, const char *text);

#endif
