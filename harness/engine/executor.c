#include "harness/engine/executor.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/engine/advice.h"
#include "harness/engine/discovery.h"
#include "harness/engine/outside.h"
#include "harness/engine/preconditions.h"
#include "harness/engine/proof.h"
#include "harness/engine/sweep.h"
#include "harness/engine/tracing.h"
#include "harness/input/kind.h"
#include "harness/judge/outcome.h"
#include "harness/subject/subject.h"

#include <poll.h>
#include <stdlib.h>

struct executor *executor_new(const struct target *target, const char *scratch, const char *logs)
{
    struct executor *executor = allocate(sizeof *executor);
    *executor = (struct executor){.target = target,
                                  .settings = target->settings,
                                  .options = {scratch, logs, false},
                                  .loop = loop_new(),
                                  .weights = json_object()};
    return executor;
}

void executor_free(struct executor *executor)
{
    executor_close_world(executor);
    loop_free(executor->loop);
    json_decref(executor->weights);
    free(executor);
}

void executor_skip_sleeps(struct executor *executor)
{
    executor->skips_sleeps = true;
}

static void note_readable(void *context, int fd, short events)
{
    (void)fd;
    (void)events;
    *(bool *)context = true;
}

bool executor_wait_for(struct executor *executor, int fd)
{
    bool readable = false;
    loop_watch(executor->loop, fd, POLLIN, note_readable, &readable);
    while (!readable && !loop_is_stopping(executor->loop))
        loop_turn(executor->loop, -1);
    loop_unwatch(executor->loop, fd);
    return !loop_is_stopping(executor->loop);
}

static void seed_rng(struct executor *executor, const json_t *job)
{
    uint64_t seed = (uint64_t)member_integer(job, "seed") + member_integer(executor->facts, "salt");
    rng_init(&executor->rng, seed, member_text(job, "name"));
}

/* Where a store outlives the run, the same seed must not bring the same keys again. */
static void add_salt(struct executor *executor, const json_t *job)
{
    json_object_set_new(executor->facts, "salt", json_integer(arc4random()));
    seed_rng(executor, job);
}

json_t *executor_borrow_reply(const json_t *reply, int borrower)
{
    json_t *copy = json_deep_copy(reply);
    json_t *facts = json_object_get(copy, "facts");
    json_int_t salt = member_integer(facts, "salt") + ((json_int_t)borrower << 32);
    if (member_is(json_object_get(copy, "result"), "id", "control"))
        json_object_set_new(facts, "salt", json_integer(salt));
    return copy;
}

/* Notes whether steps can be seen and faults injected, and if not, why. */
static void note_supervision(struct executor *executor)
{
    const struct supervisor *supervisor = loop_supervisor(executor->loop);
    struct remark why = {0};
    if (world_is_attached(executor->world))
        remark_set(&why, CODE_ATTACHED, advice_for("run"),
                   "an attached server cannot be killed, held or restarted");
    else if (!supervisor_traces(supervisor))
        remark_set(
            &why, CODE_NO_PTRACE, NULL,
            "ptrace is not allowed here, so the server cannot be killed or held; run idemrig "
            "where a process may trace its own children");
    else if (supervisor_unreadable(supervisor))
        remark_set(&why, CODE_UNREADABLE_PROCESS, NULL, "%s", supervisor_unreadable(supervisor));
    json_object_set_new(executor->facts, "supervised", json_boolean(!why.code));
    if (why.code)
        json_object_set_new(executor->facts, "unsupervised", remark_to_json(&why));
}

/* Takes a result of `control` that is no pass, and gives the one to report. */
static json_t *blame_refusal(const struct executor *executor, const json_t *control, json_t *result)
{
    struct remark why = remark_from_json(result);
    const char *details = member_text(result, "details");
    char *trouble =
        text_format("%s%s%s", why.reason.text, details ? "\n" : "", details ? details : "");
    bool is_explained = member_is(result, "verdict", "inconclusive") &&
                        outside_may_explain(executor, trouble, &why);
    free(trouble);
    if (!is_explained)
        return result;
    json_decref(result);
    return outcome_declare(control, &why);
}

static json_t *run_control(struct executor *executor, const json_t *job)
{
    const json_t *control = json_object_get(job, "scenario");
    bool shares_store =
        world_is_attached(executor->world) || target_external_service(executor->target);
    json_object_set_new(executor->facts, "shares_store", json_boolean(shares_store));
    note_supervision(executor);
    if (shares_store)
        add_salt(executor, job);
    json_t *result = sweep_scenario(executor, control);
    if (executor->met_old_marker && !shares_store) {
        json_decref(result);
        json_object_clear(executor->weights);
        add_salt(executor, job);
        result = sweep_scenario(executor, control);
    }
    struct remark why;
    if (!member_is(result, "verdict", "pass"))
        return blame_refusal(executor, control, result);
    note_supervision(executor); /* a process may change its user as late as its first request */
    json_object_set_new(executor->facts, "weights", json_copy(executor->weights));
    if (outside_is_not_needed(executor, &why) && tracing_calibrate(executor, &why))
        return result;
    json_decref(result);
    return outcome_declare(control, &why);
}

static json_t *run_replay(struct executor *executor, const json_t *scenario)
{
    json_t *result = sweep_scenario(executor, scenario);
    if (member_is(result, "verdict", "pass"))
        json_object_set_new(executor->facts, "replays", json_true());
    else if (json_find_where(json_object_get(result, "findings"), "rule", "same-answer"))
        discover_odd_replay(executor);
    return result;
}

/* A subject that is not a server. Nothing shows where it keeps its data, so its keys are salted. */
static json_t *run_on_subject(struct executor *executor, const json_t *job)
{
    const json_t *scenario = json_object_get(job, "scenario");
    if (member_is(scenario, "id", "control")) {
        bool shares_store = target_external_service(executor->target) ||
                            member_flag(executor->settings, "shares_store");
        json_object_set_new(executor->facts, "shares_store", json_boolean(shares_store));
        add_salt(executor, job);
    }
    return subject_play(&(struct subject){executor->world, &executor->rng}, scenario);
}

static json_t *run_scenario(struct executor *executor, const json_t *job)
{
    const json_t *scenario = json_object_get(job, "scenario");
    if (executor->target->kind->play)
        return run_on_subject(executor, job);
    if (member_is(scenario, "id", "control"))
        return run_control(executor, job);
    return member_is(scenario, "id", "replay") ? run_replay(executor, scenario)
                                               : sweep_scenario(executor, scenario);
}

static json_t *run_and_prove(struct executor *executor, const json_t *job)
{
    json_t *result = run_scenario(executor, job);
    if (!member_flag(job, "prove") || !member_is(result, "verdict", "pass"))
        return result;
    json_object_set_new(result, "proof",
                        executor->target->kind->play
                            ? json_pack("{ss}", "none", "only a server's traffic can be spoiled")
                            : proof_seek(executor, json_object_get(job, "scenario")));
    return result;
}

/* libfaketime upsets some runtimes, so only a job that moves the clock gets it. */
static bool needs_faketime(const struct executor *executor, const json_t *job)
{
    size_t i;
    json_t *block;
    if (executor->target->kind->play || supervisor_traces(loop_supervisor(executor->loop)) ||
        member_text(json_object_get(executor->settings, "server"), "url"))
        return false;
    json_array_foreach (json_object_get(json_object_get(job, "scenario"), "cases"), i, block)
        if (case_moves_clock(executor->settings, block))
            return true;
    return json_object_get(job, "discovery");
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

static void do_job(struct executor *executor, const json_t *job, json_t *reply)
{
    static bool (*const discoveries[DISCOVERIES])(struct executor *, struct remark *) = {
        discover_retention, discover_phases, discover_lease, discover_takeover};
    const json_t *scenario = json_object_get(job, "scenario");
    struct remark why;
    bool done = executor_open_world(executor, needs_faketime(executor, job), &why);
    if (done && !scenario)
        done = discoveries[member_integer(job, "discovery")](executor, &why);
    else if (done)
        json_object_set_new(reply, "result", run_and_prove(executor, job));
    if (done && executor->target->kind->play)
        done = executor_world_is_whole(executor, &why);
    if (!done)
        json_object_set_new(reply, "failure", remark_to_json(&why));
    outside_note_refusals(executor);
    executor->injector.background = executor->injector.slow_stores = NULL;
}

/* What the subject did wrong in this job short of a finding, as docs/results.md names it; or NULL.
 */
static const char *name_trouble(const struct executor *executor, int earlier_timeouts)
{
    if (loop_count_timeouts(executor->loop) > earlier_timeouts)
        return "hang";
    if (!executor->world || executor->is_wedged)
        return "down";
    return executor->was_misanswered ? "answer" : NULL;
}

json_t *executor_run(struct executor *executor, const json_t *job)
{
    int64_t started = monotonic_ms();
    const json_t *told = json_object_get(job, "facts");
    executor->facts = json_deep_copy(told);
    executor->deadline_ms =
        json_object_get(job, "allowed_ms") ? started + member_integer(job, "allowed_ms") : 0;
    executor->was_misanswered = false;
    executor->fails_fast = member_flag(job, "fails_fast");
    json_object_update(executor->weights, json_object_get(told, "weights"));
    seed_rng(executor, job);

    json_t *reply = json_object();
    int timeouts = loop_count_timeouts(executor->loop);
    do_job(executor, job, reply);
    json_object_set_new(reply, "trouble", json_string(name_trouble(executor, timeouts)));
    json_object_set_new(reply, "facts", new_facts(executor->facts, told));
    json_object_set_new(reply, "ms", json_integer(monotonic_ms() - started));
    json_decref(executor->facts);
    executor->facts = NULL;
    if (!loop_is_stopping(executor->loop))
        return reply;
    json_decref(reply);
    return NULL;
}
