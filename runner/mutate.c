/* idemrig mutate */
#include "harness/base/json.h"
#include "mutants/tree.h"
#include "reports/json_file.h"
#include "reports/mutation_console.h"
#include "reports/mutation_json.h"
#include "runner/campaign.h"
#include "runner/outputs.h"
#include "runner/scratch.h"
#include "runner/selection.h"
#include "runner/stop.h"

#include <stdlib.h>

static bool choose_mutants(struct bench *bench, const struct list *catalogue, struct list *chosen,
                           struct error *error)
{
    json_t *all = json_array();
    list_foreach (const struct mutant, mutant, catalogue)
        json_array_append(all, json_object_get(mutant->facts, "id"));
    json_t *ids = selection_choose(all, bench->invocation->options, "mutant", error);
    list_foreach (struct mutant, mutant, catalogue) {
        if (!json_has_text(ids, member_text(mutant->facts, "id")))
            continue;
        list_append(chosen, mutant);
        list_foreach (const struct edited_file, file, &mutant->files)
            list_append(&bench->edited, file->path);
    }
    json_decref(ids);
    json_decref(all);
    return chosen->count > 0;
}

static json_t *run(struct bench *bench, const struct list *mutants, struct error *error)
{
    struct scratch scratch;
    if (!scratch_open(&scratch, error))
        return NULL;
    bench->scratch = scratch.path;
    json_t *result = campaign_run(bench, mutants, error);
    scratch_close(&scratch);
    return result;
}

static bool save(const char *path, const json_t *result, struct error *error)
{
    json_t *report = mutation_json_new(result);
    bool saved = json_file_write(path, report, error);
    json_decref(report);
    return saved;
}

static enum exit_status run_and_report(struct bench *bench, const struct list *mutants)
{
    const struct options *options = bench->invocation->options;
    struct error error;
    stop_defer();
    json_t *result = run(bench, mutants, &error);
    stop_obey();
    if (!result)
        return status_explained(EXIT_UNDECIDED, &error);
    bool saved = !options->json || save(options->json, result, &error);
    console_print_mutation(bench->invocation->screen, result);
    enum exit_status status = status_of_mutation(result);
    json_decref(result);
    return saved ? status : status_explained(EXIT_BAD_INPUT, &error);
}

enum exit_status command_mutate(const struct invocation *invocation)
{
    const struct target *target = invocation->target;
    struct bench bench = {.invocation = invocation};
    struct list catalogue = {0};
    struct list chosen = {0};
    struct error error;
    bool ready = tree_find_roots(target, &bench.roots, &error) &&
                 catalogue_load(target, &bench.roots, invocation->scenarios, &catalogue, &error) &&
                 choose_mutants(&bench, &catalogue, &chosen, &error) &&
                 outputs_prepare(invocation->options, &bench.logs, &error);
    enum exit_status status =
        ready ? run_and_report(&bench, &chosen) : status_explained(EXIT_BAD_INPUT, &error);
    free(bench.logs);
    list_release(&bench.edited, NULL);
    list_release(&bench.roots, free);
    list_release(&chosen, NULL);
    catalogue_release(&catalogue);
    return status;
}
