#include "harness/engine/rig.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/engine/advice.h"
#include "harness/engine/needs.h"
#include "harness/engine/outside.h"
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

void rig_free(struct rig *rig)
{
    rig_close_world(rig);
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

/* Notes whether steps can be seen and faults injected, and if not, why. */
static void note_supervision(struct rig *rig)
{
    const struct supervisor *supervisor = loop_supervisor(rig->loop);
    struct remark why = {0};
    if (world_is_attached(rig->world))
        remark_set(&why, CODE_ATTACHED, advice_for("run"),
                   "an attached server cannot be killed, held or restarted");
    else if (!supervisor_traces(supervisor))
        remark_set(
            &why, CODE_NO_PTRACE, NULL,
            "ptrace is not allowed here, so the server cannot be killed or held; run idemrig "
            "where a process may trace its own children");
    else if (supervisor_unreadable(supervisor))
        remark_set(&why, CODE_UNREADABLE_PROCESS, NULL, "%s", supervisor_unreadable(supervisor));
    json_object_set_new(rig->facts, "supervised", json_boolean(!why.code));
    if (why.code)
        json_object_set_new(rig->facts, "unsupervised", remark_to_json(&why));
}

/* Takes a result of `control` that is no pass, and gives the one to report. */
static json_t *blame_refusal(const struct rig *rig, const json_t *control, json_t *result)
{
    struct remark why = remark_from_json(result);
    const char *details = member_text(result, "details");
    char *trouble =
        text_format("%s%s%s", why.reason.text, details ? "\n" : "", details ? details : "");
    bool is_explained =
        member_is(result, "verdict", "inconclusive") && outside_may_explain(rig, trouble, &why);
    free(trouble);
    if (!is_explained)
        return result;
    json_decref(result);
    return outcome_declare(control, &why);
}

static json_t *run_control(struct rig *rig, const json_t *job)
{
    const json_t *control = json_object_get(job, "scenario");
    bool shares_store = world_is_attached(rig->world) || target_external_service(rig->target);
    json_object_set_new(rig->facts, "shares_store", json_boolean(shares_store));
    note_supervision(rig);
    if (shares_store)
        add_salt(rig, job);
    json_t *result = sweep_scenario(rig, control);
    if (rig->met_old_marker && !shares_store) {
        json_decref(result);
        json_object_clear(rig->weights);
        add_salt(rig, job);
        result = sweep_scenario(rig, control);
    }
    struct remark why;
    if (!member_is(result, "verdict", "pass"))
        return blame_refusal(rig, control, result);
    note_supervision(rig); /* a process may change its user as late as its first request */
    json_object_set_new(rig->facts, "weights", json_copy(rig->weights));
    if (outside_is_not_needed(rig, &why) && tracing_get_acquainted(rig, &why))
        return result;
    json_decref(result);
    return outcome_declare(control, &why);
}

static json_t *run_replay(struct rig *rig, const json_t *scenario)
{
    json_t *result = sweep_scenario(rig, scenario);
    if (member_is(result, "verdict", "pass"))
        json_object_set_new(rig->facts, "replays", json_true());
    else if (json_find_where(json_object_get(result, "findings"), "rule", "same-answer"))
        study_odd_replay(rig);
    return result;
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
    if (member_is(scenario, "id", "control"))
        return run_control(rig, job);
    return member_is(scenario, "id", "replay") ? run_replay(rig, scenario)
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

/* libfaketime upsets some runtimes, so only a job that moves the clock gets it. */
static bool needs_faketime(const struct rig *rig, const json_t *job)
{
    size_t i;
    json_t *block;
    if (rig->target->kind->play || supervisor_traces(loop_supervisor(rig->loop)) ||
        member_text(json_object_get(rig->settings, "server"), "url"))
        return false;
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
    static bool (*const studies[STUDIES])(struct rig *, struct remark *) = {
        study_retention, study_phases, study_lease, study_takeover};
    const json_t *scenario = json_object_get(job, "scenario");
    struct remark why;
    bool done = rig_open_world(rig, needs_faketime(rig, job), &why);
    if (done && !scenario)
        done = studies[member_integer(job, "study")](rig, &why);
    else if (done)
        json_object_set_new(reply, "result", run_and_prove(rig, job));
    if (done && rig->target->kind->play)
        done = rig_world_is_whole(rig, &why);
    if (!done)
        json_object_set_new(reply, "failure", remark_to_json(&why));
    outside_note_refusals(rig);
    rig->saboteur.background = rig->saboteur.slow_stores = NULL;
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
