/*
 * The objects that a write needs: the order in /orders/{id}/refunds, or the customer that a
 * `customer_id` names. Each is made by a POST to its collection, or else taken from its list. Those
 * calls become the write's `before`.
 */
#ifndef IDEMRIG_RUNNER_INIT_PARENTS_H
#define IDEMRIG_RUNNER_INIT_PARENTS_H

#include "runner/init/api_client.h"

struct parents {
    struct api_client *client;
    json_t *values;    /* {{trial.uuid}}, and all that has been captured */
    json_t *ids;       /* by the route of a collection: its object's id as a template, or null */
    json_t *calls;     /* by the name of a capture, in order: the calls that lead to it */
    struct error lack; /* why the first parent that is missing could not be made; or empty */
};

void parents_init(struct parents *parents, struct api_client *client);
void parents_release(struct parents *parents);

/* Fills each parameter of the path. One for which no object can be had keeps the sample's value. */
void parents_fill_path(struct parents *parents, const struct api_operation *operation,
                       const struct sample *sample, json_t *parts);

/* The same with the objects at hand alone. False if they do not suffice. `parts` may be NULL. */
bool parents_reuse_path(const struct parents *parents, const struct api_operation *operation,
                        json_t *parts);

/* Fills the members of the body and the query that name an object. False if it fills none. */
bool parents_fill_members(struct parents *parents, const struct api_operation *operation,
                          const struct sample *sample, json_t *parts, bool may_make);

/* The calls whose captures `write` needs, as a new array. */
json_t *parents_calls_for(const struct parents *parents, const json_t *write);

#endif
