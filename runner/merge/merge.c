#include "runner/merge/merge.h"

#include "harness/base/json.h"
#include "runner/check/gate.h"
#include "runner/check/shards.h"
#include "runner/cli/outputs.h"
#include "runner/mutate/mutate.h"

#include <stdlib.h>

static bool has_texts(const json_t *objects, const char *first, const char *second)
{
    size_t index;
    const json_t *object;
    json_array_foreach (objects, index, object)
        if (!member_text(object, first) || !member_text(object, second))
            return false;
    return json_is_array(objects);
}

static bool is_check_shard(const json_t *report)
{
    const json_t *scenarios = json_object_get(report, "scenarios");
    size_t index;
    const json_t *item;
    json_array_foreach (scenarios, index, item)
        if (!has_texts(json_object_get(item, "findings"), "rule", "message"))
            return false;
    json_array_foreach (json_at(report, "/shard/whole"), index, item)
        if (!json_is_string(item))
            return false;
    return member_integer(report, "format") == 1 && member_text(report, "target") &&
           has_texts(scenarios, "id", "verdict") && json_is_object(json_at(report, "/shard"));
}

static bool read_reports(char *const *paths, json_t *reports, struct error *error)
{
    for (; *paths; paths++) {
        json_error_t flaw;
        json_t *report = json_load_file(*paths, JSON_ALLOW_NUL, &flaw);
        if (!report)
            return error_set(error, "idemrig: cannot read %s as JSON: %s", *paths, flaw.text);
        json_array_append_new(reports, report);
        bool are_mutations = json_at(reports, "/0/config/shardResult") != NULL;
        if (!are_mutations && !is_check_shard(report))
            return error_set(error, "idemrig: %s was not written by --shard K/N --json FILE",
                             *paths);
    }
    return true;
}

static enum exit_status merge_checks(const struct invocation *invocation, const json_t *reports)
{
    struct error error;
    struct gate gate = {.options = invocation->options, .screen = invocation->screen};
    json_t *result = gate_prepare(&gate, &error) ? shards_merge(reports, &error) : NULL;
    enum exit_status status =
        result ? gate_conclude(&gate, result, json_at(reports, "/0/shard/chosen"))
               : status_explained(EXIT_BAD_INPUT, &error);
    json_decref(result);
    gate_release(&gate);
    return status;
}

enum exit_status command_merge(const struct invocation *invocation)
{
    struct error error;
    char *logs = NULL;
    json_t *reports = json_array();
    bool ready = read_reports(invocation->options->words, reports, &error) &&
                 outputs_prepare(invocation->options, &logs, &error);
    enum exit_status status;
    if (!ready)
        status = status_explained(EXIT_BAD_INPUT, &error);
    else if (json_at(reports, "/0/config/shardResult"))
        status = mutate_merge(reports, invocation->options, invocation->screen);
    else
        status = merge_checks(invocation, reports);
    free(logs);
    json_decref(reports);
    return status;
}
