/* The steps of a path at which an action's fault is to be tried. */
#ifndef IDEMRIG_INTERPRETER_POINTS_H
#define IDEMRIG_INTERPRETER_POINTS_H

#include "harness/interpreter/action.h"

struct points {
    size_t *indexes; /* the most telling first; the caller frees */
    size_t count;
    bool is_fallback; /* the strike's `otherwise` had to be used */
};

struct points points_choose(const struct path *path, const struct strike *strike);

/* Keeps those just before and just after a call to the service. */
void points_keep_near(struct points *points, const struct path *path, const char *service);

/* Says why there are none. */
void points_explain_none(const struct facts *facts, const struct strike *strike,
                         struct remark *why);

#endif
