/* What the steps of a store scenario stand for. Each function returns a new reference. */
#ifndef IDEMRIG_STORE_ARGUMENTS_H
#define IDEMRIG_STORE_ARGUMENTS_H

#include <jansson.h>

/* The step's key, which `salt` sets apart from those of every other run. */
json_t *step_key(const json_t *step, const char *salt);

/* 64 hex digits, which for two requests differ only near the end. */
json_t *step_request_hash(const json_t *step);

/* An answer in the step's shape, and a note, which no other actor would give. */
json_t *step_answer(const json_t *step, const char *actor);
json_t *actor_note(const char *actor);

/* The step's key, request and token in words, as far as it names them. */
json_t *step_describe(const json_t *step, const char *verb);

#endif
