/* Reads a target's programs, and what their blocks have in common. */
#ifndef IDEMRIG_INPUT_PROGRAMS_H
#define IDEMRIG_INPUT_PROGRAMS_H

#include "harness/input/node.h"

#include <curl/curl.h>

/* Sets `services`, `server` and `workers`. */
void programs_read(struct node target, json_t *settings);

/* A block with `run`, as a new object. */
json_t *program_read(struct node node);

/*
 * The URL that `prefix` and the node's text make, or an empty one. An address is needed before
 * anything starts, so only {{env.NAME}} can be part of it. The caller cleans it up.
 */
CURLU *address_read(struct node node, const char *prefix);

/* "" where the URL has no such part. The caller frees. */
char *address_part(CURLU *url, CURLUPart which);

#endif
