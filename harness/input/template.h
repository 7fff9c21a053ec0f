/*
 * {{placeholders}}. Values come from a flat object: {"port": 4100, "redis.port": 4101}.
 * {{env.NAME}} reads the environment. A value is escaped for where it lands and is never
 * expanded again.
 */
#ifndef IDEMRIG_INPUT_TEMPLATE_H
#define IDEMRIG_INPUT_TEMPLATE_H

#include "harness/base/error.h"

#include <jansson.h>

enum landing {
    LANDS_PLAIN,  /* as it is: an environment value, a file name, a raw body */
    LANDS_SHELL,  /* literal text, whether outside quotes or within either kind */
    LANDS_URL,    /* percent-encoded */
    LANDS_HEADER, /* a line break or NUL in the value is an error */
};

/* Where a placeholder stands in its template. Other text in braces, such as {{.Id}}, is none. */
struct placeholder {
    const char *start; /* its first brace */
    const char *end;   /* just past its last */
    char name[128];
};

/* Finds the first placeholder in `text`. */
bool template_find(const char *text, struct placeholder *found);

/* NULL on an unknown placeholder. The caller frees. */
char *template_fill(const char *template, const json_t *values, enum landing landing,
                    struct error *error);

/*
 * A filled copy of any JSON value, member names included; a new reference, or NULL. A string that
 * is one placeholder and nothing else takes its value's type.
 */
json_t *template_fill_json(const json_t *template, const json_t *values, struct error *error);

/*
 * A template that gives just this text, whatever braces are in it: each {{ is written {{"{{"}}.
 * The caller frees.
 */
char *template_escape(const char *text);

/* Whether any string in `template` uses {{name}} or {{name.something}}. */
bool template_uses(const json_t *template, const char *name);

#endif
