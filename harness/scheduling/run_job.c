#include "harness/scheduling/run_job.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/discovery/discovery.h"
#include "harness/discovery/tracing.h"
#include "harness/explorer/batch.h"
#include "harness/input/kind.h"
#include "harness/interpreter/proof.h"
#include "harness/interpreter/sweep.h"
#include "harness/judge/outcome.h"
#include "harness/judge/verdict.h"
#include "harness/scheduling/job.h"
#include "harness/search/plan.h"
#include "harness/subject/subject.h"
#include "harness/supervisor/placement.h"
#include "harness/supervisor/timed_files.h"
#include "harness/trial/advice.h"
#include "harness/trial/crowd.h"
#include "harness/trial/instances.h"
#include "harness/trial/outside.h"
#include "harness/world/scheme_probe.h"

#include <stdlib.h>

/* Writes share a world, and so must not share keys. */
static uint64_t seed_of(const struct executor *executor, const struct job *job)
{
    return (uint64_t)job->seed + (uint64_t)executor->facts.salt +
           (job->write ? hash_text(0, job->write) : 0);
}

/*
 * Each job has random numbers of its own, so that it gives the same wherever and whenever it runs.
 */
static void seed_rng(struct executor *executor, const struct job *job)
{
    uint64_t seed = seed_of(executor, job);
    const char *id = member_text(job->scenario, "id");
    rng_init(&executor->rng, id ? seed : seed + ((uint64_t)job->discovery << 48), id ? id : "");
}

/* Where a store outlives the run, the same seed must not bring the same keys again. */
static void add_salt(struct executor *executor, const struct job *job)
{
    executor->facts.salt = rng_roll_unseeded();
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
    executor->facts.supervised = !why.code;
    executor->facts.clock_can_stand = !why.code && executor->world->clock == CLOCK_BY_SUPERVISOR;
    if (why.code)
        executor->facts.unsupervised = why;
}

/* Takes a result of `control` that is no pass, and gives the one to report. */
static json_t *blame_refusal(const struct executor *executor, const json_t *control, json_t *result)
{
    struct remark why = remark_from_json(result);
    const char *details = member_text(result, "details");
    char *trouble =
        text_format("%s%s%s", why.reason.text, details ? "\n" : "", details ? details : "");
    const char *scheme = executor->world ? scheme_probe_any(executor->world) : NULL;
    if (scheme)
        remark_set(&why, CODE_UNEXPECTED_ANSWER, NULL, "%s", scheme);
    bool is_explained = scheme || (verdict_of(result) == VERDICT_INCONCLUSIVE &&
                                   outside_may_explain(executor, trouble, &why));
    free(trouble);
    if (!is_explained)
        return result;
    json_decref(result);
    return outcome_declare(control, &why);
}

static json_t *run_control(struct executor *executor, const struct job *job,
                           const struct script *control)
{
    struct externals externals = target_externals(executor->target);
    bool shares_store = world_is_attached(executor->world) || externals.first;
    executor->facts.shares_store = shares_store;
    executor->facts.is_disposable = externals.are_disposable;
    executor->facts.has_started = true;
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
    if (verdict_of(result) != VERDICT_PASS)
        return blame_refusal(executor, job->scenario, result);
    note_supervision(executor); /* a process may change its user as late as its first request */
    executor->facts.weights = json_copy(executor->weights);
    if (outside_is_not_needed(executor, &why) && tracing_calibrate(executor, &why))
        return result;
    json_decref(result);
    return outcome_declare(job->scenario, &why);
}

static json_t *run_replay(struct executor *executor, const struct script *replay)
{
    json_t *result = sweep_scenario(executor, replay);
    if (verdict_of(result) == VERDICT_PASS)
        executor->facts.replays = true;
    else if (result_breaks(result, RULE_SAME_ANSWER))
        discover_odd_replay(executor);
    return result;
}

/* A subject that is not a server. Nothing shows where it keeps its data, so its keys are salted. */
static json_t *run_on_subject(struct executor *executor, const struct job *job)
{
    const json_t *scenario = job->scenario;
    if (member_is(scenario, "id", "control")) {
        bool shares_store = target_externals(executor->target).first ||
                            member_flag(executor->settings, "shares_store");
        executor->facts.shares_store = shares_store;
        executor->facts.has_started = true;
        add_salt(executor, job);
    }
    return subject_play(&(struct subject){executor->world, &executor->rng}, scenario);
}

static json_t *run_scenario(struct executor *executor, const struct job *job,
                            const struct script *script)
{
    const char *id = member_text(job->scenario, "id");
    if (executor->target->kind->play)
        return run_on_subject(executor, job);
    if (text_is(id, "control"))
        return run_control(executor, job, script);
    return text_is(id, "replay") ? run_replay(executor, script) : sweep_scenario(executor, script);
}

static json_t *run_and_prove(struct executor *executor, const struct job *job,
                             const struct script *script)
{
    json_t *result = run_scenario(executor, job, script);
    if (!job->prove || verdict_of(result) != VERDICT_PASS)
        return result;
    json_object_set_new(result, "proof",
                        executor->target->kind->play
                            ? json_pack("{ss}", "none", "only a server's traffic can be spoiled")
                            : proof_seek(executor, script));
    return result;
}

/* libfaketime upsets some runtimes, so only a job that moves the clock gets it. */
static bool needs_faketime(const struct executor *executor, const struct job *job,
                           const struct script *script)
{
    return !supervisor_traces(loop_supervisor(executor->loop)) && !executor->promises.is_attached &&
           (!job->scenario || script_moves_clock(script));
}

/* What the job learned, and not what it was told: other job runners may have learned more
 * meanwhile. */
static json_t *new_facts(const struct facts *facts, const json_t *told)
{
    json_t *learned = facts_to_json(facts);
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)told, name, value)
        if (json_equal(value, json_object_get(learned, name)))
            json_object_del(learned, name);
    return learned;
}

/* False, with the reason, if it could not be done. `result` is a new value, if the job has one. */
static bool do_job(struct executor *executor, const struct job *job, json_t **result,
                   struct remark *why)
{
    static bool (*const discoveries[DISCOVERIES])(struct executor *, struct remark *) = {
        discover_retention, discover_phases, discover_lease, discover_takeover};
    bool is_server = !executor->target->kind->play; /* other kinds compile their own scenarios */
    struct script script = script_compile(executor->settings, is_server ? job->scenario : NULL);
    if (script_sends_crowd(&script))
        crowd_prepare(executor);
    /* The near misses of one write are not in the way of another's. */
    bool stays_littered = executor->is_littered && script_counts_nothing(&script);
    executor->is_littered &= !stays_littered;
    bool done = executor_open_world(executor, needs_faketime(executor, job, &script), why);
    executor->is_littered |= stays_littered;
    if (done)
        executor->world->cores = job->cores;
    if (done && !job->scenario)
        done = discoveries[job->discovery](executor, why);
    else if (done && job->batch)
        *result = batch_run(executor, job->batch, seed_of(executor, job), job->prove);
    else if (done)
        *result = run_and_prove(executor, job, &script);
    /* A trial that ends well vouches for the next of its own scenario, but not for another's. */
    if (executor->world && executor->suspect && !job->batch)
        executor_doubt_health(executor);
    if (executor->world && job->scenario && !job->batch)
        executor->world->has_run_scripts |= executor->may_be_spoilt;
    script_release(&script);
    outside_note_refusals(executor);
    return done && (is_server || executor_world_is_whole(executor, why));
}

static enum trouble find_trouble(const struct executor *executor, int earlier_timeouts)
{
    if (loop_count_timeouts(executor->loop) > earlier_timeouts)
        return TROUBLE_HANG;
    if (!executor->world || executor->is_wedged)
        return TROUBLE_DOWN;
    return executor->was_misanswered ? TROUBLE_ANSWER : TROUBLE_NONE;
}

static void spare_needless_calls(const struct executor *executor)
{
    struct supervisor *supervisor = loop_supervisor(executor->loop);
    const struct facts *facts = &executor->facts;
    bool has_passed_control = facts->weights;
    /* A power cut is played by idemrig, so only a store that outlives the run needs the disk. */
    supervisor_skip_syncs(supervisor,
                          has_passed_control && !facts->shares_store && !facts->syncs_outside);
    supervisor_skip_stats(supervisor, has_passed_control && !facts->has_timed_files);
}

static void begin_job(struct executor *executor, const struct job *job)
{
    executor_turn_to(executor, target_find_write(executor->target, job->write));
    facts_add_json(&executor->facts, job->facts);
    executor->deadline_ms = job->has_deadline ? monotonic_ms() + job->allowed_ms : 0;
    executor->was_misanswered = false;
    executor->fails_fast = job->fails_fast;
    json_object_update(executor->weights, executor->facts.weights);
    spare_needless_calls(executor);
    supervisor_take_seat(loop_supervisor(executor->loop), (size_t)job->seat);
    seed_rng(executor, job);
}

static void end_job(struct executor *executor)
{
    executor->injector.background = NULL; /* both are borrowed from the facts */
    executor->injector.slow_stores = NULL;
    facts_release(&executor->facts);
}

void executor_prepare(struct executor *executor, const json_t *message)
{
    struct job job = {0};
    struct remark ignored; /* the first job tries again, and reports it */
    record_read(job_fields, message, &job);
    begin_job(executor, &job);
    executor_open_world(executor, false, &ignored);
    end_job(executor);
}

static json_t *run_once(struct executor *executor, const json_t *message)
{
    struct job job = {0};
    record_read(job_fields, message, &job);
    int64_t started = monotonic_ms();
    int timeouts = loop_count_timeouts(executor->loop);
    begin_job(executor, &job);

    json_t *result = NULL;
    struct remark why;
    json_t *failure = do_job(executor, &job, &result, &why) ? NULL : remark_to_json(&why);
    executor->facts.has_timed_files |=
        supervisor_has_met_timed_file(loop_supervisor(executor->loop));
    json_t *learned = new_facts(&executor->facts, job.facts);
    struct job_reply reply = {job.batch ? NULL : result,
                              job.batch ? result : NULL,
                              failure,
                              find_trouble(executor, timeouts),
                              learned,
                              monotonic_ms() - started};
    json_t *written =
        loop_is_stopping(executor->loop) ? NULL : record_write(job_reply_fields, &reply);
    json_decref(learned);
    json_decref(failure);
    json_decref(result);
    end_job(executor);
    return written;
}

json_t *executor_run(struct executor *executor, const json_t *message)
{
    json_t *reply = run_once(executor, message);
    if (!reply || !supervisor_has_shown_real_times(loop_supervisor(executor->loop)))
        return reply;
    /* After a jump such a file has looked older than it is, so nothing that the job saw counts. */
    json_decref(reply);
    executor_close_world(executor);
    return run_once(executor, message);
}
