/* A server's scenario, compiled for one target: its cases, each with the actions that apply. */
#ifndef IDEMRIG_INTERPRETER_SCRIPT_H
#define IDEMRIG_INTERPRETER_SCRIPT_H

#include "harness/interpreter/action.h"

enum need {
    NEEDS_TAKEOVER,
    NEEDS_OTHER_EFFECTS,
    NEEDS_DESTINATIONS,
    NEEDS_SYNC,
    NEEDS_UNSEEN_CLAIM,
    NEEDS
};

/* What a case is run once for each of. */
enum range {
    RANGE_ONCE,
    RANGE_TENANTS,
    RANGE_SHAPES,
    RANGE_DESTINATIONS,
    RANGE_WORKERS,
    RANGE_SERVICES,
    RANGE_FIELDS
};

struct script_case {
    const char *name; /* or NULL */
    bool optional;
    bool may_feign_kills;
    int64_t rounds;
    unsigned needs; /* a set */
    enum range range;
    const json_t *when; /* settings that the target must have, or NULL */
    const json_t *unless;
    bool is_ruled_out;   /* by those */
    struct list actions; /* without those that their own `when` or `unless` rules out */
};

struct script {
    const json_t *scenario;
    struct list cases;
};

/* Both borrow from the scenario. */
struct script script_compile(const json_t *settings, const json_t *scenario);
struct script_case *case_compile(const json_t *settings, const json_t *block);

void script_release(struct script *script);
void case_free(struct script_case *script_case);

/* The action that sweeps, or NULL. */
const struct action *case_sweeping_action(const struct script_case *script_case);

/* Whether it kills or holds a request, and so can only be as thorough as its steps are visible. */
bool case_stops_requests(const struct script_case *script_case);

bool case_restarts_service(const struct script_case *script_case);

/* The discoveries (discovery.h) that it rests on, as a set. */
unsigned case_discoveries(const struct script_case *script_case);

/* Its `explore`, which is then its only action; or NULL. */
const struct action *script_exploring_action(const struct script *script);

bool script_sends_crowd(const struct script *script);

/* Whether it ends every instance, or leaves data that the next scenario must not meet. */
bool script_spends_world(const struct script *script);

/* Whether it sends only near misses, whose effects are not counted. */
bool script_counts_nothing(const struct script *script);
bool script_moves_clock(const struct script *script);

#endif
