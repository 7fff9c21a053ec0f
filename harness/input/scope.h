/* The placeholders that have a value at one place in a target. */
#ifndef IDEMRIG_INPUT_SCOPE_H
#define IDEMRIG_INPUT_SCOPE_H

#include "harness/input/node.h"

struct scope {
    json_t *names;     /* owned; a set */
    json_t *ports;     /* gathers the NAMEs of {{port.NAME}}; NULL where no program is meant */
    json_t *elsewhere; /* name -> why it has no value here */
};

/* A copy, to which names can be added that `outer` does not get. */
struct scope scope_within(const struct scope *outer);
void scope_release(struct scope *scope);

/* Adds {{name}}, or {{name.part}} unless `part` is NULL. */
void scope_add(struct scope *scope, const char *name, const char *part);

/* Rejects the first placeholder in `node` and its parts that has no value. */
void scope_check(const struct scope *scope, struct node node);

#endif
