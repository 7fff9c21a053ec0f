/*
 * Drafts how a server words "in flight", "reused" and a replay, from the answers that scenarios
 * got. Only an answer that safely turned its request away, or gave the first answer's body back,
 * is a wording. Any other stays a finding.
 */
#ifndef IDEMRIG_RUNNER_INIT_WORDING_H
#define IDEMRIG_RUNNER_INIT_WORDING_H

#include "harness/trial/facts.h"

/* A new copy of the draft that says nothing of those answers, so that a run notes each in its
 * facts. */
json_t *wording_probe(const json_t *draft);

/* Makes this status a success too. */
void wording_add_success(json_t *draft, int status);

/* The ids of the scenarios for that run, as a new array. */
json_t *wording_scenarios(void);

/* Sets `answers` and `ignore` to what the default profile lacks for this server, if anything. */
void wording_propose(json_t *draft, const struct facts *facts);

/*
 * If the draft knows "in flight" by more than its status, the loser of a race may be told so in
 * other words. The ids of the scenarios that would show that, as a new array; otherwise NULL.
 */
json_t *wording_race_scenarios(const json_t *draft);

/* Adds those words from the facts of that run. `wordings` are those of the first. */
void wording_add_lost_race(json_t *draft, const json_t *wordings, const json_t *race_wordings);

/* Whether a loaded target's settings give each of the facts' `wordings` its meaning. */
bool wording_fits(const json_t *settings, const json_t *wordings);

#endif
