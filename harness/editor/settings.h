/* The settings of a target with an `editor` block. */
#ifndef IDEMRIG_EDITOR_SETTINGS_H
#define IDEMRIG_EDITOR_SETTINGS_H

#include "harness/input/node.h"

#include <stdbool.h>
#include <stdint.h>

struct editor_route {
    const char *method;
    const char *path; /* a template */
};

/* A message on the stream. It has a template in `text` or in `json`; with neither it is not set. */
struct editor_message {
    const char *event; /* its name as a server-sent event, or NULL */
    const char *text;
    const json_t *json;
};

/* The request by which an editor acknowledges a patch, and two canned answers to it. */
struct editor_ack {
    struct editor_route route;
    const char *matches; /* a pattern that its body must hold, or NULL */
    const json_t *accepted;
    const json_t *late;
};

/* How to read the edited text: from a file, or from a command's output. */
struct editor_effects {
    const char *file;
    const char *run;
    int64_t each; /* how many times one applied patch shows its marker */
};

/* Its pointers are borrowed from the target. */
struct editor_settings {
    int64_t remembers;    /* how many patch ids the editor promises to keep */
    bool streams_lines;   /* the stream has a message on each line, not server-sent events */
    bool has_integer_ids; /* patch ids are integers, not UUIDs */
    struct editor_route connect;
    struct editor_message hello;
    struct editor_message patch;
    struct editor_ack ack;
    struct editor_effects effects;
};

/* Checks a target file and adds to `settings`. It is the `read_target` of this kind. */
void editor_read_target(struct node target, json_t *settings);

/* Compiles the `editor` block that editor_read_target made. */
struct editor_settings editor_settings_read(const json_t *block);

#endif
