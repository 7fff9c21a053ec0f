/* Requests, calls and effects, each put in one form. All return new references. */
#ifndef IDEMRIG_INPUT_REQUESTS_H
#define IDEMRIG_INPUT_REQUESTS_H

#include "harness/input/node.h"

/* The parts that `node` sets, laid over the request `base`, which may be NULL. */
json_t *request_read(struct node node, const json_t *base);

/* A request or a command; and an array of them, from one, a list or none. */
json_t *call_read(struct node node);
json_t *calls_read(struct node node);

/* An object of effects by name. */
json_t *effects_read(struct node node);

/* Whether `effects` is one effect, as opposed to a map of named ones. */
bool effects_are_single(struct node effects);

/* A shell command, as a string. */
json_t *command_read(struct node node);

/* An object of the scalars in a map, each as the text that was typed. */
json_t *texts_read(struct node map);

/* Milliseconds, from a duration that the schema has checked. */
json_t *duration_read(struct node node);

/* As request_read, but it may also be a command. */
json_t *write_read(struct node node, const json_t *base);

/* Whether a request with these headers sends its `form` in parts. */
bool headers_ask_for_multipart(json_t *headers);

#endif
