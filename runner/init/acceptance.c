#include "runner/init/acceptance.h"

#include "harness/base/json.h"
#include "runner/openapi/marker_places.h"

/* Answers that no other body would change. */
static bool is_hopeless(const struct acceptance *search)
{
    int status = search->status;
    return search->candidate.parts &&
           (status == 0 || status == 401 || status == 403 || status == 405 || status == 501);
}

static void keep(struct acceptance *search, const struct candidate *candidate)
{
    json_decref(search->candidate.parts);
    search->candidate = *candidate;
    json_incref(candidate->parts);
}

/* Twice, since a check makes the same write many times. */
static bool try_candidate(struct acceptance *search, const struct candidate *candidate)
{
    struct api_client *client = search->parents->client;
    json_t *values = search->parents->values;
    struct error said;
    int status = 200;
    int taken = 0;
    while (client->sandbox && taken < 2 && status / 100 == 2) {
        client_begin_operation(client, values);
        status = client_send(client, candidate, values, &said);
        taken += status / 100 == 2;
    }
    bool is_accepted = status / 100 == 2;
    if (is_accepted || !search->candidate.parts || (taken && !search->was_taken_once) || !status) {
        keep(search, candidate);
        search->was_taken_once = taken;
        search->status = status;
        if (!is_accepted)
            error_set(&search->why, "%s: %s",
                      !status ? "it gets no answer"
                      : taken ? "it succeeds once, but not a second time under a new key"
                              : "it is refused",
                      said.text);
    }
    return is_accepted;
}

static bool try_key_places(struct acceptance *search, const struct sample *sample, json_t *parts)
{
    struct key_places places = key_places_find(sample, search->parents->client->usual_key_header);
    /* A second key that never changed would make every write a retry of the first. */
    for (size_t i = 0; i < places.count; i++)
        if (json_at(parts, places.each[i].pointer))
            json_put_at(parts, places.each[i].pointer, json_string("{{op.uuid}}"));
    for (size_t i = 0; i < places.count && !is_hopeless(search); i++)
        if (try_candidate(search,
                          &(struct candidate){search->request, sample, parts, places.each[i]}))
            return true;
    return false;
}

/* Constant values come first: a unique one would hide a duplicate behind a constraint. */
static bool try_parts(struct acceptance *search, const struct sample *sample, json_t *parts)
{
    if (try_key_places(search, sample, parts))
        return true;
    json_auto_t *unique = json_deep_copy(parts);
    return parts_make_unique(sample, unique, "{{op.uuid}}") &&
           try_key_places(search, sample, unique);
}

/*
 * A member such as `customer_id` gets a customer that was made for it, or else the sample's value.
 */
static bool try_sample(struct acceptance *search, const struct sample *sample)
{
    const struct api_operation *operation = search->request->operation;
    json_auto_t *plain = security_apply(&search->parents->client->security, operation, sample);
    parents_fill_path(search->parents, operation, sample, plain);
    json_auto_t *linked = json_deep_copy(plain);
    return (parents_fill_members(search->parents, operation, sample, linked, true) &&
            try_parts(search, sample, linked)) ||
           try_parts(search, sample, plain);
}

bool acceptance_next(struct acceptance *search)
{
    const struct list *samples = &search->request->samples;
    if (search->next_sample && !search->parents->client->sandbox)
        return false;
    while (search->next_sample < samples->count && !is_hopeless(search))
        if (try_sample(search, samples->items[search->next_sample++]))
            return true;
    return false;
}

void acceptance_release(struct acceptance *search)
{
    json_decref(search->candidate.parts);
}
