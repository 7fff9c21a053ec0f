/*
 * A request as the target describes it, with its placeholders not yet filled in, and the place in
 * it where a key travels. The input layer writes both as JSON (input/requests.h). These are views
 * of that JSON: they borrow from it, and a part that it lacks is NULL or false.
 */
#ifndef IDEMRIG_DRIVERS_REQUEST_H
#define IDEMRIG_DRIVERS_REQUEST_H

#include <jansson.h>
#include <stdbool.h>

struct request_template {
    const char *run; /* a command, for a write that is one. It then has nothing else. */

    const char *method;
    const char *path;
    const json_t *headers; /* an object of strings, or of arrays of them */

    /* The body, in at most one of three forms. */
    const json_t *json;
    const json_t *form; /* as form_body.h describes */
    const char *body;   /* text that is sent as it is */

    bool is_tool;     /* it is a tool call, which `json` holds */
    const char *tool; /* the name of that tool */
};

struct key_carrier {
    const char *header; /* a header's name */
    bool quoted;        /* the header's value is put in double quotes */
    const char *json;   /* a pointer into a JSON body */
    bool placed;        /* it also fills {{key}} */
    const char *form;   /* the name of a form's field */
};

/* The argument of either may be NULL. */
struct request_template request_template_from_json(const json_t *request);
struct key_carrier key_carrier_from_json(const json_t *carrier);

#endif
