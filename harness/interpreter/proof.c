#include "harness/interpreter/proof.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/interpreter/sweep.h"

static const struct operation *first_operation(const struct trial *trial)
{
    return trial->history.operations.items[0];
}

static void send_as_first_tenant(struct trial *trial, struct wire *wire)
{
    (void)trial;
    wire->tenant = 1;
    wire->anonymous = false;
}

static void send_to_first_route(struct trial *trial, struct wire *wire)
{
    wire->route = first_operation(trial)->route;
}

static void send_first_request(struct trial *trial, struct wire *wire)
{
    wire->values = first_operation(trial)->values;
    wire->marker = json_object_get(wire->values, "marker");
}

static void send_one_key(struct trial *trial, struct wire *wire)
{
    if (!json_object_get(trial->keys, "for all"))
        json_object_set_new(trial->keys, "for all", rng_uuid(&trial->executor->rng));
    wire->key = json_object_get(trial->keys, "for all");
}

static void send_new_key(struct trial *trial, struct wire *wire)
{
    json_object_set_new(trial->keys, "for one", rng_uuid(&trial->executor->rng));
    wire->key = json_object_get(trial->keys, "for one");
}

/* The most particular come first. One is tried only on scenarios that use its option. */
static const struct {
    const char *option;
    tamper *spoil;
    const char *words;
} tampers[] = {
    {"tenant", send_as_first_tenant, "the first tenant's credential on every request"},
    {"route", send_to_first_route, "the first route for every request"},
    {"key", send_one_key, "one key for all requests"},
    {"request", send_first_request, "the first request in place of another"},
    {"send", send_new_key, "a new key on each retry"},
};

static bool uses(const struct script *script, const char *option)
{
    list_foreach (struct script_case, script_case, &script->cases)
        list_foreach (struct action, action, &script_case->actions)
            if (json_object_get(action->line, option))
                return true;
    return false;
}

#define NO_PROOF "no change to our own requests turns it red"

json_t *proof_seek_by(struct executor *executor, enum rule (*play)(struct executor *executor))
{
    size_t last = COUNT_OF(tampers) - 1;
    executor->tamper = tampers[last].spoil;
    const char *rule = rule_name(play(executor));
    executor->tamper = NULL;
    return rule ? json_pack("{ssss}", "by", tampers[last].words, "rule", rule)
                : json_pack("{ss}", "none", NO_PROOF);
}

json_t *proof_seek(struct executor *executor, const struct script *script)
{
    json_t *proof = NULL;
    for (size_t i = 0; i < COUNT_OF(tampers) && !proof; i++) {
        if (!uses(script, tampers[i].option))
            continue;
        executor->tamper = tampers[i].spoil;
        json_t *result = sweep_scenario(executor, script);
        const char *rule = json_string_value(json_at(result, "/findings/0/rule"));
        if (rule)
            proof = json_pack("{ssss}", "by", tampers[i].words, "rule", rule);
        json_decref(result);
    }
    executor->tamper = NULL;
    return proof ? proof : json_pack("{ss}", "none", NO_PROOF);
}
