#include "runner/mutate/select.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/rng.h"
#include "mutants/changes.h"
#include "runner/cli/selection.h"

#include <stdlib.h>

static bool keep_changed(json_t *ids, const struct invocation *invocation,
                         const struct list *mutants, struct error *error)
{
    const char *since = invocation->options->since;
    json_t *changed = changes_choose(mutants, invocation->target->folder, since, error);
    if (!changed)
        return false;
    for (size_t at = json_array_size(ids); at--;)
        if (!json_has_text(changed, json_string_value(json_array_get(ids, at))))
            json_array_remove(ids, at);
    json_decref(changed);
    return json_array_size(ids) ||
           error_set(error, "idemrig: no mutant lies on a line changed since %s", since);
}

static int compare_lots(const void *one, const void *other)
{
    uint64_t first = *(const uint64_t *)one, second = *(const uint64_t *)other;
    return (first > second) - (first < second);
}

static uint64_t lot_of(const json_t *id, const struct options *options)
{
    struct rng rng;
    rng_init(&rng, options->seed, json_string_value(id));
    return rng_roll(&rng);
}

/*
 * Each id gets a random number from the seed and the id alone, and the lowest are kept. So adding a
 * mutant elsewhere leaves most of a sample as it was.
 */
static void keep_sample(json_t *ids, const struct options *options)
{
    size_t count = json_array_size(ids);
    if (count <= options->sample)
        return;
    uint64_t *lots = allocate(count * sizeof *lots);
    for (size_t at = 0; at < count; at++)
        lots[at] = lot_of(json_array_get(ids, at), options);
    qsort(lots, count, sizeof *lots, compare_lots);
    for (size_t at = count; at--;)
        if (lot_of(json_array_get(ids, at), options) > lots[options->sample - 1])
            json_array_remove(ids, at);
    free(lots);
}

/* The ids for all shards together, in the order of the mutants, as a new array, or NULL. */
static json_t *choose_ids(const struct invocation *invocation, const struct list *mutants,
                          struct error *error)
{
    const struct options *options = invocation->options;
    json_t *all = json_array();
    list_foreach (const struct mutant, mutant, mutants)
        json_array_append_new(all, json_string(mutant->id));
    json_t *ids = selection_choose(all, options, "mutant", error);
    json_decref(all);
    if (!ids || (options->since && !keep_changed(ids, invocation, mutants, error))) {
        json_decref(ids);
        return NULL;
    }
    if (options->sample)
        keep_sample(ids, options);
    return ids;
}

bool select_mutants(struct context *context, const struct list *mutants)
{
    json_t *ids = choose_ids(context->invocation, mutants, context->error);
    if (!ids)
        return context_refuse(context);
    struct shard shard = context->invocation->options->shard;
    size_t at = 0;
    list_foreach (struct mutant, mutant, mutants) {
        if (!text_is(json_string_value(json_array_get(ids, at)), mutant->id))
            continue;
        if (!shard.count || at % shard.count + 1 == shard.index)
            list_append(&context->selected, mutant);
        at++;
    }
    json_array_extend(context->mutation->chosen, ids);
    json_decref(ids);
    return true;
}
