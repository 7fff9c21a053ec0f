/* Puts the model server through faults, and tells as a story (story.h) what an outsider sees. */
#ifndef IDEMRIG_TESTS_MODEL_TRIAL_H
#define IDEMRIG_TESTS_MODEL_TRIAL_H

#include "tests/support/model_server.h"

/* Starts afresh, with a story whose settings promise what the design does. */
void model_begin(struct design design);

/* A correct design, drawn by chance. Its lease is none or lies within the story's terms. */
struct design model_any_design(void);

void model_send(struct intent intent);

/* Holds it before `phase`, or before its answer if it never gets there. */
void model_hold(struct intent intent, enum phase phase);

/* Each takes the request under FLAWED_KEY that has been held for longest, if there is one. */
void model_release_flawed(void);
void model_kill_flawed(void);

void model_wait(int seconds);

/* One event drawn by chance. With `is_aside` it leaves the clock and FLAWED_KEY alone. */
void model_anything(bool is_aside);

/* By the server's own account, of any one operation. */
int model_most_effects(void);

#endif
