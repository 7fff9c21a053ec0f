#include "harness/engine/rig.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/engine/needs.h"
#include "harness/engine/proof.h"
#include "harness/engine/studies.h"
#include "harness/engine/sweep.h"
#include "harness/engine/tracing.h"
#include "harness/input/kind.h"
#include "harness/judge/outcome.h"
#include "harness/stage/stage.h"

#include <poll.h>
#include <stdlib.h>

struct rig *rig_new(const struct target *target, const char *scratch, const char *logs)
{
    struct rig *rig = allocate(sizeof *rig);
    *rig = (struct rig){.target = target,
                        .settings = target->settings,
                        .options = {scratch, logs, false},
                        .loop = loop_new(),
                        .weights = json_object()};
    return rig;
}

static void close_world(struct rig *rig)
{
    world_free(rig->world);
    saboteur_release(&rig->saboteur);
    json_decref(rig->captured);
    json_decref(rig->setup_runs);
    rig->world = NULL;
    rig->captured = rig->setup_runs = NULL;
    rig->is_wedged = rig->was_disturbed = false;
}

void rig_free(struct rig *rig)
{
    close_world(rig);
    loop_free(rig->loop);
    json_decref(rig->weights);
    free(rig);
}

void rig_skip_sleeps(struct rig *rig)
{
    rig->skips_sleeps = true;
}

static void note_readable(void *context, int fd, short events)
{
    (void)fd;
    (void)events;
    *(bool *)context = true;
}

bool rig_wait_for(struct rig *rig, int fd)
{
    bool readable = false;
    loop_watch(rig->loop, fd, POLLIN, note_readable, &readable);
    while (!readable && !loop_is_stopping(rig->loop))
        loop_turn(rig->loop, -1);
    loop_unwatch(rig->loop, fd);
    return !loop_is_stopping(rig->loop);
}

static bool open_world(struct rig *rig, bool moves_clock, struct error *error)
{
    bool with_faketime = moves_clock && !supervisor_traces(loop_supervisor(rig->loop)) &&
                         !member_text(json_object_get(rig->settings, "server"), "url");
    if (rig->world && (rig->is_wedged || with_faketime != rig->options.with_faketime ||
                       !world_is_whole(rig->world, error)))
        close_world(rig);
    if (!rig->world) {
        rig->options.with_faketime = with_faketime;
        rig->world = world_start(rig->loop, rig->target, &rig->options, error);
        rig->captured = json_object();
        rig->setup_runs = json_array();
        saboteur_init(&rig->saboteur, rig->world);
    }
    if (!rig->world)
        close_world(rig);
    return rig->world;
}

static void seed_dice(struct rig *rig, const json_t *job)
{
    uint64_t seed = (uint64_t)member_integer(job, "seed") + member_integer(rig->facts, "salt");
    dice_init(&rig->dice, seed, member_text(job, "name"));
}

/* Where a store outlives the run, the same seed must not bring the same keys again. */
static void add_salt(struct rig *rig, const json_t *job)
{
    json_object_set_new(rig->facts, "salt", json_integer(arc4random()));
    seed_dice(rig, job);
}

json_t *rig_borrow_reply(const json_t *reply, int borrower)
{
    json_t *copy = json_deep_copy(reply);
    json_t *facts = json_object_get(copy, "facts");
    json_int_t salt = member_integer(facts, "salt") + ((json_int_t)borrower << 32);
    if (member_is(json_object_get(copy, "result"), "id", "control"))
        json_object_set_new(facts, "salt", json_integer(salt));
    return copy;
}

static json_t *run_control(struct rig *rig, const json_t *job)
{
    const json_t *control = json_object_get(job, "scenario");
    bool attached = world_is_attached(rig->world);
    bool shares_store = attached || target_external_service(rig->target);
    bool supervised = !attached && supervisor_traces(loop_supervisor(rig->loop));
    json_object_update_new(
        rig->facts, json_pack("{sbsb}", "supervised", supervised, "shares_store", shares_store));
    if (shares_store)
        add_salt(rig, job);
    json_t *result = sweep_scenario(rig, control);
    if (rig->met_old_marker && !shares_store) {
        json_decref(result);
        json_object_clear(rig->weights);
        add_salt(rig, job);
        result = sweep_scenario(rig, control);
    }
    struct error error;
    if (!member_is(result, "verdict", "pass"))
        return result;
    json_object_set_new(rig->facts, "weights", json_copy(rig->weights));
    if (tracing_get_acquainted(rig, &error))
        return result;
    json_decref(result);
    return outcome_declare(control, "inconclusive", error.text, NULL);
}

/* A subject that is not a server. Nothing shows where it keeps its data, so its keys are salted. */
static json_t *run_on_stage(struct rig *rig, const json_t *job)
{
    const json_t *scenario = json_object_get(job, "scenario");
    if (member_is(scenario, "id", "control")) {
        bool shares_store =
            target_external_service(rig->target) || member_flag(rig->settings, "shares_store");
        json_object_set_new(rig->facts, "shares_store", json_boolean(shares_store));
        add_salt(rig, job);
    }
    return stage_play(&(struct stage){rig->world, &rig->dice}, scenario);
}

static json_t *run_scenario(struct rig *rig, const json_t *job)
{
    const json_t *scenario = json_object_get(job, "scenario");
    if (rig->target->kind->play)
        return run_on_stage(rig, job);
    return member_is(scenario, "id", "control") ? run_control(rig, job)
                                                : sweep_scenario(rig, scenario);
}

static json_t *run_and_prove(struct rig *rig, const json_t *job)
{
    json_t *result = run_scenario(rig, job);
    if (!member_flag(job, "prove") || !member_is(result, "verdict", "pass"))
        return result;
    json_object_set_new(result, "proof",
                        rig->target->kind->play
                            ? json_pack("{ss}", "none", "only a server's traffic can be spoiled")
                            : proof_seek(rig, json_object_get(job, "scenario")));
    return result;
}

static bool moves_clock(const struct rig *rig, const json_t *job)
{
    size_t i;
    json_t *block;
    json_array_foreach (json_object_get(json_object_get(job, "scenario"), "cases"), i, block)
        if (case_moves_clock(rig->settings, block))
            return true;
    return json_object_get(job, "study");
}

/* What the job learned, and not what it was told: other workers may have learned more meanwhile. */
static json_t *new_facts(json_t *facts, const json_t *told)
{
    json_t *learned = json_object();
    const char *name;
    json_t *value;
    json_object_foreach (facts, name, value)
        if (!json_equal(value, json_object_get(told, name)))
            json_object_set(learned, name, value);
    return learned;
}

static void do_job(struct rig *rig, const json_t *job, json_t *reply)
{
    static bool (*const studies[STUDIES])(struct rig *, struct error *) = {
        study_retention, study_phases, study_lease, study_takeover};
    const json_t *scenario = json_object_get(job, "scenario");
    struct error error;
    bool done = open_world(rig, !rig->target->kind->play && moves_clock(rig, job), &error);
    if (member_flag(rig->facts, "timer_threads"))
        rig->saboteur.background = json_object_get(rig->facts, "background");
    if (done && !scenario)
        done = studies[member_integer(job, "study")](rig, &error);
    else if (done)
        json_object_set_new(reply, "result", run_and_prove(rig, job));
    if (done && rig->target->kind->play)
        done = world_is_whole(rig->world, &error);
    if (!done)
        json_object_set_new(reply, "failure", json_from_text(error.text));
    rig->saboteur.background = NULL;
}

/* What the subject did wrong in this job short of a finding, as docs/results.md names it; or NULL.
 */
static const char *name_trouble(const struct rig *rig, int earlier_timeouts)
{
    if (loop_count_timeouts(rig->loop) > earlier_timeouts)
        return "hang";
    if (!rig->world || rig->is_wedged)
        return "down";
    return rig->was_misanswered ? "answer" : NULL;
}

json_t *rig_run(struct rig *rig, const json_t *job)
{
    int64_t started = monotonic_ms();
    const json_t *told = json_object_get(job, "facts");
    rig->facts = json_deep_copy(told);
    rig->deadline_ms =
        json_object_get(job, "allowed_ms") ? started + member_integer(job, "allowed_ms") : 0;
    rig->was_misanswered = false;
    rig->is_hasty = member_flag(job, "hasty");
    json_object_update(rig->weights, json_object_get(told, "weights"));
    seed_dice(rig, job);

    json_t *reply = json_object();
    int timeouts = loop_count_timeouts(rig->loop);
    do_job(rig, job, reply);
    json_object_set_new(reply, "trouble", json_string(name_trouble(rig, timeouts)));
    json_object_set_new(reply, "facts", new_facts(rig->facts, told));
    json_object_set_new(reply, "ms", json_integer(monotonic_ms() - started));
    json_decref(rig->facts);
    rig->facts = NULL;
    if (!loop_is_stopping(rig->loop))
        return reply;
    json_decref(reply);
    return NULL;
}
