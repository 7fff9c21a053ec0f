#include "runner/mutate/select.h"

#include "harness/base/dice.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/changes.h"
#include "runner/cli/selection.h"

#include <stdlib.h>

json_t *select_new_result(const struct options *options)
{
    json_t *result = json_pack(
        "{s:o, s:I, s:{}, s:[], s:[], s:[], s:b}", "target", json_from_text(options->target),
        "seed", (json_int_t)options->seed, "baseline", "chosen", "mutants", "never_red", "thorough",
        !options->only.count && !options->skip.count && !options->since && !options->sample);
    if (options->shard.count)
        json_object_set_new(
            result, "shard",
            json_pack("[II]", (json_int_t)options->shard.index, (json_int_t)options->shard.count));
    return result;
}

static bool keep_changed(json_t *ids, const struct invocation *invocation, const json_t *mutants,
                         struct error *error)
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

/* Each id draws its own lot, so a new mutant elsewhere leaves most of a sample as it was. */
static void keep_sample(json_t *ids, const struct options *options)
{
    size_t count = json_array_size(ids);
    uint64_t *lots = allocate(count * sizeof *lots);
    for (size_t at = 0; at < count; at++) {
        struct dice dice;
        dice_init(&dice, options->seed, json_string_value(json_array_get(ids, at)));
        lots[at] = dice_roll(&dice);
    }
    for (size_t at = count; at--;) {
        size_t luckier = 0;
        for (size_t other = 0; other < count; other++)
            luckier += lots[other] < lots[at];
        if (luckier >= options->sample)
            json_array_remove(ids, at);
    }
    free(lots);
}

static json_t *take_shard(const json_t *ids, struct shard shard)
{
    json_t *own = json_array();
    for (size_t at = 0; at < json_array_size(ids); at++)
        if (!shard.count || at % shard.count + 1 == shard.index)
            json_array_append(own, json_array_get(ids, at));
    return own;
}

json_t *select_mutants(const struct invocation *invocation, const json_t *mutants, json_t *result,
                       struct error *error)
{
    const struct options *options = invocation->options;
    json_t *all = selection_ids(mutants);
    json_t *ids = selection_choose(all, options, "mutant", error);
    json_decref(all);
    if (!ids || (options->since && !keep_changed(ids, invocation, mutants, error))) {
        json_decref(ids);
        return NULL;
    }
    if (options->sample)
        keep_sample(ids, options);
    json_object_set_new(result, "chosen", ids);
    return take_shard(ids, options->shard);
}
