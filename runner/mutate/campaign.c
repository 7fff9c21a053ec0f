#include "runner/mutate/campaign.h"

#include "harness/base/json.h"
#include "mutants/judge.h"
#include "reports/mutation_console.h"
#include "runner/cli/selection.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/child.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>
#include <string.h>

struct campaign {
    struct bench *bench;
    const struct list *mutants;
    struct screen *screen;
    struct list children;
    size_t jobs;
    json_t *result;
    struct error *error;
};

static void add_named_ids(json_t *ids, const struct mutant *mutant)
{
    json_array_extend(ids, json_object_get(mutant->facts, "killed_by"));
    json_array_extend(ids, json_object_get(mutant->facts, "also_killed_by"));
    json_array_extend(ids, json_object_get(mutant->facts, "survives"));
}

static struct child *start_specimen(struct campaign *campaign, const struct mutant *mutant,
                                    const json_t *ids)
{
    struct specimen specimen = {campaign->bench, mutant, ids};
    return child_start(&campaign->children, specimen_examine, &specimen, campaign->error);
}

/* Ends the child. The answer is a new reference. */
static json_t *take_answer(struct campaign *campaign, struct child *child)
{
    json_t *answer = channel_receive(child->socket);
    child_end(&campaign->children, child);
    return answer ? answer
                  : json_pack("{s:{}, s:s, s:s}", "scenarios", "status", "crashed", "reason",
                              "the idemrig process that was checking it died");
}

/* Adds results to the baseline. Returns the child's answer, or NULL. */
static json_t *extend_baseline(struct campaign *campaign, const json_t *ids)
{
    struct child *child = start_specimen(campaign, NULL, ids);
    if (!child)
        return NULL;
    child->task = json_object();
    while (!child_await(&campaign->children, -1))
        if (stop_requested())
            return NULL;
    json_t *answer = take_answer(campaign, child);
    bench_extend_baseline(campaign->bench, json_object_get(answer, "scenarios"));
    return answer;
}

static void note_problem(const struct campaign *campaign, const json_t *answer)
{
    const json_t *control = json_object_get(campaign->bench->baseline, "control");
    json_t *problem = NULL;
    if (member_text(answer, "status"))
        problem = json_sprintf("The unmutated copy does not work. It has only the target's folder "
                               "and the paths in `mutate.also`.\n%s",
                               member_text(answer, "reason"));
    else if (!member_is(control, "verdict", "pass"))
        problem = json_sprintf("`control` does not pass on the unmutated copy, so no mutant can be "
                               "judged. `idemrig check` shows more.\n%s",
                               member_text(control, "reason"));
    if (problem)
        json_object_set_new(campaign->result, "problem", problem);
}

static bool check_unmutated(struct campaign *campaign)
{
    const struct invocation *invocation = campaign->bench->invocation;
    const struct options *options = invocation->options;
    bool needs_all = member_flag(campaign->result, "thorough") || options->matrix;
    json_t *ids = needs_all ? selection_ids(invocation->scenarios) : json_array();
    list_foreach (const struct mutant, mutant, campaign->mutants)
        add_named_ids(ids, mutant);
    screen_line(campaign->screen, STYLE_BOLD, "Checking an unmutated copy of %s", options->target);
    json_t *answer = extend_baseline(campaign, ids);
    json_decref(ids);
    if (!answer)
        return false;
    note_problem(campaign, answer);
    campaign->jobs = member_flag(answer, "many_worlds") ? options->jobs : 1;
    json_decref(answer);
    return true;
}

static bool start_mutant(struct campaign *campaign, const struct mutant *mutant)
{
    judge_settle_killers(mutant->facts, campaign->bench->baseline);
    json_t *ids = json_array();
    add_named_ids(ids, mutant);
    struct child *child = start_specimen(campaign, mutant, ids);
    json_decref(ids);
    if (!child)
        return false;
    child->task = json_copy(mutant->facts);
    json_object_set(child->task, "name", json_object_get(mutant->facts, "id"));
    json_array_append(json_object_get(campaign->result, "mutants"), child->task);
    return true;
}

static void finish_mutant(struct campaign *campaign, struct child *child)
{
    json_t *mutant = child->task; /* the result holds it too */
    json_object_update_new(mutant, take_answer(campaign, child));
    judge_mutant(mutant, campaign->bench->baseline);
    screen_status(campaign->screen, "");
    console_print_mutant(campaign->screen, mutant);
}

static bool try_mutants(struct campaign *campaign)
{
    size_t count = campaign->mutants->count;
    screen_end_line(campaign->screen);
    screen_line(campaign->screen, STYLE_BOLD, "Trying %zu mutant%s", count, plural(count));
    struct progress progress = progress_start(campaign->screen, count);
    for (size_t next = 0; progress.done < count;) {
        if (stop_requested())
            return false;
        while (next < count && campaign->children.count < campaign->jobs)
            if (!start_mutant(campaign, campaign->mutants->items[next++]))
                return false;
        progress_show(&progress, &campaign->children);
        struct child *child = child_await(&campaign->children, PROGRESS_TICK_MS);
        if (child) {
            finish_mutant(campaign, child);
            progress.done++;
        }
    }
    return true;
}

/* A mutant that was not killed ran more scenarios, and red counts only where the baseline passes.
 */
static bool complete_baseline(struct campaign *campaign)
{
    const json_t *baseline = campaign->bench->baseline;
    const json_t *mutants = json_object_get(campaign->result, "mutants");
    json_t *missing = json_array();
    size_t index;
    json_t *mutant;
    json_array_foreach (mutants, index, mutant) {
        const char *id;
        const json_t *scenario;
        json_object_foreach (json_object_get(mutant, "scenarios"), id, scenario)
            if (!json_object_get(baseline, id))
                json_array_append_new(missing, json_string(id));
    }
    bool complete = json_array_size(missing) == 0;
    if (!complete) {
        screen_end_line(campaign->screen);
        screen_line(campaign->screen, STYLE_BOLD, "Checking the other scenarios unmutated");
        json_t *answer = extend_baseline(campaign, missing);
        complete = answer != NULL;
        json_decref(answer);
        json_array_foreach (mutants, index, mutant)
            judge_mutant(mutant, baseline);
    }
    json_decref(missing);
    return complete;
}

static bool run_stages(struct campaign *campaign)
{
    if (!check_unmutated(campaign))
        return false;
    if (member_text(campaign->result, "problem"))
        return true;
    return try_mutants(campaign) && complete_baseline(campaign);
}

bool campaign_run(struct bench *bench, const struct list *mutants, json_t *result,
                  struct error *error)
{
    struct campaign campaign = {.bench = bench,
                                .mutants = mutants,
                                .screen = bench->invocation->screen,
                                .result = result,
                                .error = error};
    error_set(error, "idemrig: stopped");
    bool finished = run_stages(&campaign);
    child_end_all(&campaign.children);
    return finished;
}
