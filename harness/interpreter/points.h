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

/* Which of an array of services is called at that step, or else at the one before; or NULL. */
const char *service_near(const struct path *path, size_t index, const json_t *services);

/* Keeps the points that are near one of those. */
void points_keep_near(struct points *points, const struct path *path, const json_t *services);

/* Says why there are none. */
void points_explain_none(const struct facts *facts, const struct strike *strike,
                         struct remark *why);

#endif
