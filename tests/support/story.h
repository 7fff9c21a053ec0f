/* Tells one history by hand, event by event, and has the rules judge it. The lease is 60 s. */
#ifndef IDEMRIG_TESTS_STORY_H
#define IDEMRIG_TESTS_STORY_H

#include "harness/judge/rules.h"
#include "tests/support/values.h"

/* A claim is surely live for the first of these, and has surely lapsed after the second. */
enum { STORY_LIVE_S = 60, STORY_LAPSED_S = 68 };

/* Starts afresh. `settings` is YAML, added to the ietf profile's answers. */
void story_begin(const char *settings);

struct history *story_history(void);
const json_t *story_settings(void);

/* For the first tenant, on the route of `write`. */
struct operation *story_operation(const char *key, const char *request);

/* The attempt that the last line of the timeline tells of. */
struct attempt *story_attempt(const char *name, struct operation *operation);

/* An attempt that has no answer yet; one that is held at once; one that is answered at once. */
struct attempt *story_send(struct operation *operation);
struct attempt *story_hold(struct operation *operation);
struct attempt *story_ask(struct operation *operation, int status, const char *body);

/* An attempt that is answered 201 and adds an effect. */
struct attempt *story_run(struct operation *operation, const char *body);

/* Status 0 is a connection that ended with no answer. */
void story_answer(struct attempt *attempt, int status, const char *body);
void story_pause(struct attempt *attempt);
void story_release(struct attempt *held);
void story_kill(struct attempt *held);
void story_wait(int seconds);
void story_count(struct operation *operation, int effects);

/* `effects` is a YAML map of counts by name. */
void story_count_each(struct operation *operation, const char *effects);

/* The rules that it breaks so far, in order and with spaces between. */
const char *story_broken_rules(void);

/* The first finding of the last judgement. */
const struct finding *story_finding(void);

#endif
