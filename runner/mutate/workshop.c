#include "runner/mutate/workshop.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/build.h"
#include "mutants/toolchain.h"
#include "mutants/tree.h"
#include "mutants/weave.h"
#include "runner/cli/outputs.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"
#include "runner/mutate/assay.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_BUILD_LOG = 64 << 20 };

static json_t *mishap(const char *status, const struct error *error)
{
    return json_pack("{s:s, s:o}", "status", status, "reason", json_from_text(error->text));
}

/* Steals the answer. */
static void reply(int socket, json_t *answer, const struct progress *clock)
{
    json_object_set_new(answer, "seconds", json_real(progress_seconds(clock)));
    channel_send(socket, answer);
    json_decref(answer);
}

static struct tree_copy copy_of(const struct bench *bench, const char *from, const char *to)
{
    return (struct tree_copy){&bench->roots, &bench->edited, from, to, bench->scratch, 0};
}

static bool build(const struct bench *bench, const char *copy, struct buffer *output,
                  struct error *error)
{
    const json_t *command = json_at(bench->invocation->target->settings, "/mutate/build");
    char *folder = text_format("%s%s", copy, (const char *)bench->roots.items[0]);
    char *log = text_format("%s.log", copy);
    struct build build = {json_string_value(command), folder, log, BUILD_LIMIT_MS, stop_fd()};
    bool built = build_run(&build, error) == BUILD_DONE;
    struct error ignored;
    if (output)
        file_read(log, LONGEST_BUILD_LOG, output, &ignored);
    free(log);
    free(folder);
    return built;
}

/* Makes `to` afresh from the user's files. Every source is written, so every one is compiled. */
static bool build_woven(const struct workshop *workshop, const char *to, const struct list *mutants,
                        struct buffer *tagged_output, struct error *error)
{
    struct tree_copy copy = copy_of(workshop->bench, "", to);
    folder_remove(to);
    bool made = tree_copy(&copy, error);
    list_foreach (const struct c_source, source, &workshop->generation.sources) {
        struct buffer text = {0};
        weave(source, mutants, tagged_output != NULL, &text);
        made = made && tree_edit(&copy, source->path, &text, error);
        buffer_release(&text);
    }
    return made && build(workshop->bench, to, tagged_output, error);
}

void workshop_build_covered(int socket, const void *context)
{
    const struct workshop *workshop = ((const struct errand *)context)->workshop;
    struct progress clock = progress_start(NULL, 0);
    struct error error;
    bool built = toolchain_install(workshop->tools, &error);
    toolchain_enter(workshop->tools, true);
    built = built && build_woven(workshop, workshop->covered, &(struct list){0}, NULL, &error);
    reply(socket, built ? json_object() : mishap("unbuilt", &error), &clock);
}

/* Moves from `mutants` to `unbuilt` those that the compiler blames. False if it blames none. */
static bool weed_out(const struct workshop *workshop, struct list *mutants, json_t *unbuilt)
{
    struct buffer output = {0};
    struct error ignored;
    size_t before = mutants->count;
    build_woven(workshop, workshop->switched, mutants, &output, &ignored);
    for (size_t at = before; at--;) {
        const struct generated *mutant = mutants->items[at];
        char *complaint = weave_find_error(mutant, buffer_text(&output));
        if (complaint) {
            json_object_set_new(unbuilt, member_text(mutant->facts, "id"),
                                json_from_text(complaint));
            list_remove(mutants, mutant);
        }
        free(complaint);
    }
    buffer_release(&output);
    return mutants->count < before;
}

void workshop_build_switched(int socket, const void *context)
{
    const struct workshop *workshop = ((const struct errand *)context)->workshop;
    struct progress clock = progress_start(NULL, 0);
    struct list mutants = {0};
    list_foreach (struct generated, mutant, &workshop->chosen)
        if (!workshop->plain)
            list_append(&mutants, mutant);
    toolchain_enter(workshop->tools, false);
    json_t *unbuilt = json_object();
    struct error error;
    bool built;
    do
        built = build_woven(workshop, workshop->switched, &mutants, NULL, &error);
    while (!built && weed_out(workshop, &mutants, unbuilt));
    json_t *answer = built ? json_object() : mishap("unbuilt", &error);
    json_object_set_new(answer, "unbuilt", unbuilt);
    list_release(&mutants, NULL);
    reply(socket, answer, &clock);
}

static bool build_alone(const struct bench *bench, const struct tree_copy *copy,
                        const struct generated *mutant, struct error *error)
{
    struct buffer text = {0};
    json_decref(generated_apply(mutant, &text));
    bool built =
        tree_edit(copy, mutant->source->path, &text, error) && build(bench, copy->to, NULL, error);
    buffer_release(&text);
    return built;
}

/*
 * A server keeps its data in {{dir}}, but the user's tests may write where they run. The run with
 * all switched off gets a copy too, or whatever a copy lacks would count as each mutant's crash.
 */
static bool needs_own_copy(const struct errand *errand, const struct assay *assay)
{
    bool is_switched = assay->copy == errand->workshop->switched;
    return (is_switched && assay_own_tests(assay->bench->invocation->target)) ||
           (errand->mutant && errand->workshop->plain);
}

static json_t *test_own_copy(const struct errand *errand, struct assay assay)
{
    char *own = text_format("%s/copy", assay.scratch);
    struct tree_copy copy = copy_of(assay.bench, assay.copy, own);
    struct error error;
    json_t *answer = NULL;
    assay.copy = own;
    if (!tree_copy(&copy, &error))
        answer = mishap("inconclusive", &error);
    else if (errand->mutant && errand->workshop->plain &&
             !build_alone(assay.bench, &copy, errand->mutant, &error))
        answer = mishap("unbuilt", &error);
    else
        answer = assay_run(&assay);
    free(own);
    return answer;
}

static bool save_log(const char *folder, const char *name, const char *text, struct error *error)
{
    char *path = text_format("%s/%s", folder, name);
    bool saved = file_replace(path, text, strlen(text), error);
    free(path);
    return saved;
}

/* Runs the assay in folders called `name`. Its scratch folder outlasts it only if unmutated. */
static json_t *test_as(const char *name, const struct errand *errand, struct assay assay)
{
    const struct bench *bench = assay.bench;
    struct error error;
    char *scratch = subfolder_make(bench->scratch, name, SCRATCH_MODE, &error);
    char *logs = bench->logs ? subfolder_make(bench->logs, name, LOGS_MODE, &error) : NULL;
    assay.scratch = scratch;
    assay.logs = logs;
    json_t *answer = NULL;
    if (!scratch || (bench->logs && !logs) ||
        (logs && errand->mutant &&
         !save_log(logs, "mutant.diff", member_text(errand->mutant->facts, "diff"), &error)))
        answer = mishap("inconclusive", &error);
    else if (needs_own_copy(errand, &assay))
        answer = test_own_copy(errand, assay);
    else
        answer = assay_run(&assay);
    if (logs && member_text(answer, "log"))
        save_log(logs, "results.log", member_text(answer, "log"), &error);
    if (scratch && errand->mutant)
        folder_remove(scratch);
    free(logs);
    free(scratch);
    return answer;
}

static void test_covered(int socket, const struct errand *errand, const char *name,
                         enum extent extent)
{
    const struct workshop *workshop = errand->workshop;
    struct progress clock = progress_start(NULL, 0);
    struct assay assay = {.bench = workshop->bench,
                          .copy = workshop->covered,
                          .tools = workshop->plain ? NULL : workshop->tools,
                          .ids = errand->ids,
                          .extent = extent,
                          .borrowed = errand->borrowed};
    toolchain_enter(workshop->tools, true);
    reply(socket, test_as(name, errand, assay), &clock);
}

void workshop_learn_covered(int socket, const void *context)
{
    test_covered(socket, context, "unmutated", UNTIL_LEARNED);
}

void workshop_test_covered(int socket, const void *context)
{
    const struct errand *errand = context;
    char *name = text_format("unmutated-%zu", errand->part);
    test_covered(socket, errand, name, TO_THE_END);
    free(name);
}

void workshop_test_switched(int socket, const void *context)
{
    const struct errand *errand = context;
    const struct workshop *workshop = errand->workshop;
    struct progress clock = progress_start(NULL, 0);
    bool runs_all = workshop->plain || workshop->bench->invocation->options->matrix;
    struct assay assay = {
        .bench = workshop->bench,
        .copy = workshop->switched,
        .mutant = errand->mutant ? errand->mutant->number : 0,
        .ids = errand->ids,
        .extent = runs_all ? TO_THE_END : UNTIL_DETECTED,
        .borrowed = errand->borrowed,
        .quiet = workshop->quiet && !workshop->plain,
        .limit_ms = workshop->limit_ms,
        .skips_sleeps = !workshop->plain,
    };
    char *name = errand->mutant ? text_format("mutant-%s", member_text(errand->mutant->facts, "id"))
                                : text_copy("switched-off");
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    for (char *colon = name; (colon = strchr(colon, ':'));) /* which make and PATH would split at */
        *colon = '-';
    toolchain_enter(workshop->tools, false);
    reply(socket, test_as(name, errand, assay), &clock);
    free(name);
}
