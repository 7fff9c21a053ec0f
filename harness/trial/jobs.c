#include "harness/trial/jobs.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/trial/advice.h"
#include "harness/trial/availability.h"
#include "harness/trial/holds.h"
#include "harness/trial/instances.h"
#include "harness/trial/jumps.h"
#include "harness/trial/provider_calls.h"
#include "harness/trial/send.h"
#include "harness/trial/session.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"
#include "harness/world/call.h"
#include "harness/world/workers.h"

#include <stdlib.h>

enum {
    MOST_RESTARTS = 5,
    SOON_MS = 10 * 1000,             /* longer than the pause between two polls */
    REDELIVERY_MS = 2 * 3600 * 1000, /* longer than the usual visibility time-outs */
    LONGEST_WAIT_MS = 24 * 3600 * 1000,
    BESIDE_HOLD_MS = 2000,
    UNHURRIED_MS = 50, /* most jobs end sooner, and after a jump logins must run again */
    LONGEST_REAL_PAUSE_MS = 100,
    MOST_SLOWDOWNS = 4,
    WORTH_TELLING_MS = 1000,
};

enum ending { SETTLED, UNSETTLED, INTERRUPTED, UNASKED, TIMED_OUT };

/* One wait for jobs to end. */
struct vigil {
    int64_t limit_ms;      /* for moving the clock; with 0, only real time passes */
    int64_t real_limit_ms; /* for the time that cannot be skipped; 0 for the `timeout` */
    int64_t unhurried_ms;  /* so much is waited out first */
    bool (*interrupts)(void *);
    void *context;

    int64_t moved_ms, waited_ms;
    struct error why; /* `settle` last said no */
};

static const json_t *settle_of(const struct trial *trial)
{
    return json_object_get(trial->executor->settings, "settle");
}

static enum ending ask(struct trial *trial, struct error *why)
{
    const json_t *settle = settle_of(trial);
    if (!settle)
        return SETTLED;
    if ((trial->holds.count || trial->executor->injector.leashes.count) &&
        !trial_has_free_instance(trial))
        return UNASKED;
    struct exchange *exchange = session_ask(trial, settle, (struct call_context){0});
    if (!exchange)
        return UNASKED;
    bool is_settled = call_succeeded(settle, &exchange->answer, why);
    bool may_need_login = exchange->answer.status / 100 == 4;
    exchange_free(exchange);
    if (may_need_login && !session_refresh(trial))
        return UNASKED;
    return is_settled ? SETTLED : UNSETTLED;
}

static bool restart(struct trial *trial, struct program *worker)
{
    struct error error;
    history_tell(&trial->history, NULL, "%s is started again", worker->config->name);
    bool has_started = worker_restart(trial->executor->world, worker, &error);
    injector_watch_backends(&trial->executor->injector);
    return has_started || trial_abandon(trial, CODE_DOWN, &error);
}

static bool is_held(const struct trial *trial, const struct program *worker)
{
    list_foreach (const struct held, held, &trial->holds)
        if (held->instance == worker)
            return true;
    return false;
}

static bool is_to_be_restarted(struct trial *trial, const struct program *worker)
{
    if (program_is_alive(worker) || worker->is_copy || worker->tree->has_overrun ||
        is_held(trial, worker))
        return false;
    bool has_cause = trial->landings || trial->jumped || trial->may_crash;
    return worker->tree->dying || (has_cause && trial->jobs.worker_restarts++ < MOST_RESTARTS);
}

void jobs_supervise(struct trial *trial)
{
    list_foreach (struct program, worker, &trial->executor->world->workers)
        while (!trial->is_aside && is_to_be_restarted(trial, worker) && restart(trial, worker))
            continue;
}

static bool is_interrupted(const struct vigil *vigil)
{
    return vigil->interrupts && vigil->interrupts(vigil->context);
}

static void jump(struct trial *trial, struct vigil *vigil, int64_t ms)
{
    trial->executor->injector.is_jumping = true;
    executor_let_time_pass(trial->executor, ms);
    trial->executor->injector.is_jumping = false;
    vigil->moved_ms += ms;
    trial->jumped |= vigil->moved_ms >= WORTH_TELLING_MS;
}

/* Time is not skipped while anything is at work, or a living job would lose its lease. */
static void pause_for(struct trial *trial, struct vigil *vigil, int64_t ms)
{
    struct executor *executor = trial->executor;
    int64_t started = monotonic_ms();
    if (executor_can_jump(executor) && vigil->waited_ms >= vigil->unhurried_ms &&
        vigil->moved_ms < vigil->limit_ms &&
        (world_settle(executor->world) || executor->world->has_spinner)) {
        if (!is_interrupted(vigil))
            jump(trial, vigil, ms);
        return;
    }
    int64_t until = started + (ms < LONGEST_REAL_PAUSE_MS ? ms : LONGEST_REAL_PAUSE_MS);
    while (monotonic_ms() < until && !is_interrupted(vigil))
        loop_turn(executor->loop, 1);
    vigil->waited_ms += monotonic_ms() - started;
}

/*
 * Each pause is half as long again as the last, so a day passes in some forty. They start afresh
 * when a worker takes the job up, since it may need a few short timers to see it through.
 */
static enum ending keep_vigil(struct trial *trial, struct vigil *vigil)
{
    struct executor *executor = trial->executor;
    int64_t real_limit_ms =
        vigil->real_limit_ms ? vigil->real_limit_ms : executor->world->timeout_ms;
    size_t marked_steps = executor->injector.marked_job_steps;
    int slowdowns = 0;
    for (int64_t pause_ms = 2;; pause_ms += pause_ms < LONGEST_WAIT_MS ? pause_ms / 2 : 0) {
        struct remark why;
        if (is_interrupted(vigil))
            return INTERRUPTED; /* first, since a worker may have ended over the fault that has
                                   landed */
        jobs_supervise(trial);
        if (!executor_world_is_whole(executor, &why))
            trial_stop_with(trial, TRIAL_INCONCLUSIVE, &why);
        if (loop_is_stopping(executor->loop) || trial->state == TRIAL_INCONCLUSIVE)
            return UNASKED;
        enum ending ending = ask(trial, &vigil->why);
        if (ending != UNSETTLED || provider_calls_conflict(trial) ||
            (vigil->moved_ms >= vigil->limit_ms && vigil->limit_ms))
            return ending;
        if (vigil->waited_ms >= real_limit_ms)
            return TIMED_OUT;
        if (marked_steps != executor->injector.marked_job_steps && pause_ms > WORTH_TELLING_MS &&
            slowdowns++ < MOST_SLOWDOWNS)
            pause_ms = 2;
        marked_steps = executor->injector.marked_job_steps;
        pause_for(trial, vigil, pause_ms);
    }
}

static void tell_time(struct trial *trial, const struct vigil *vigil, enum ending ending)
{
    if (vigil->moved_ms >= WORTH_TELLING_MS && trial->history.attempts.count)
        history_tell(&trial->history, NULL, "clock +%s, %s", duration_format(vigil->moved_ms).text,
                     ending == SETTLED ? "no job is left" : "a job is still left");
}

/* The end of each worker's log, each after a line feed. The caller frees. */
static char *quote_workers(const struct trial *trial)
{
    struct buffer logs = {0};
    list_foreach (struct program, worker, &trial->executor->world->workers) {
        buffer_printf(&logs, "\nThe log of %s ends:", worker->config->name);
        log_quote(&worker->log, &logs);
    }
    return buffer_take(&logs);
}

static bool give_up_on_jobs(struct trial *trial, const struct vigil *vigil)
{
    char *logs = quote_workers(trial);
    trial->executor->is_wedged = true;
    if (trial->jobs.were_struck && !executor_can_jump(trial->executor))
        trial_give_up(trial, CODE_REAL_CLOCK, advice_for("own services"),
                      "a job that met a fault was not done within the `timeout`, and the clock "
                      "cannot be moved to its next delivery: %s%s",
                      vigil->why.text, logs);
    else
        trial_give_up(
            trial, CODE_HANG, NULL, "jobs had not settled after %s, the `timeout`%s%s: %s%s",
            duration_format(trial->executor->world->timeout_ms).text,
            vigil->moved_ms ? ", with the clock moved by " : "",
            vigil->moved_ms ? duration_format(vigil->moved_ms).text : "", vigil->why.text, logs);
    free(logs);
    return false;
}

static void report_stuck_job(struct trial *trial, const struct vigil *vigil)
{
    if (trial->executor->promises.drops_jobs || provider_calls_conflict(trial))
        return;
    struct finding *finding = findings_add(
        &trial->findings, RULE_RECOVERS, "job", history_last_line(&trial->history), "stuck",
        "a job is still unfinished %s after its fault", duration_format(vigil->moved_ms).text);
    if (finding) {
        char *logs = quote_workers(trial);
        finding->log = text_copy(logs + (*logs != '\0'));
        free(logs);
    }
}

/* A delivery that comes after the key may have been forgotten would show nothing. */
static int64_t within_retention_ms(const struct trial *trial, int64_t ms, int parts)
{
    const struct executor *executor = trial->executor;
    int64_t share_ms = facts_retention(&executor->promises, &executor->facts).inside_ms / parts;
    return ms < share_ms ? ms : share_ms;
}

/* `settle` may overlook a job that a dead worker has, so time passes whatever it says. */
static enum ending await_redelivery(struct trial *trial, struct vigil *vigil)
{
    int64_t until_ms = vigil->moved_ms + within_retention_ms(trial, REDELIVERY_MS, 8);
    enum ending ending = SETTLED;
    for (int64_t ms = LONGEST_REAL_PAUSE_MS;
         ending == SETTLED && vigil->moved_ms < until_ms && executor_can_jump(trial->executor);
         ms *= 3) {
        jump(trial, vigil, ms < until_ms - vigil->moved_ms ? ms : until_ms - vigil->moved_ms);
        ending = keep_vigil(trial, vigil);
    }
    return ending;
}

/* A worker whose call has failed may have shut its store down, and gets its restart. */
static enum ending recover(struct trial *trial, struct vigil *vigil)
{
    trial->jobs.owe_recovery = false;
    trial_settle(trial);
    if (json_has_text(trial->executor->facts.doers, THE_SERVER))
        trial_replace_dead(trial);
    vigil->limit_ms = REDELIVERY_MS;
    enum ending ending = keep_vigil(trial, vigil);
    list_foreach (struct program, worker, &trial->executor->world->workers)
        if (ending == UNSETTLED && trial->broke_calls && !provider_calls_conflict(trial))
            trial->has_restarted |= restart(trial, worker);
    vigil->limit_ms = LONGEST_WAIT_MS;
    if (ending == UNSETTLED)
        ending = keep_vigil(trial, vigil);
    return ending == SETTLED ? await_redelivery(trial, vigil) : ending;
}

bool jobs_settle(struct trial *trial)
{
    struct jobs *jobs = &trial->jobs;
    if (trial_held_job(trial))
        return jobs->are_taken_over;
    if (jobs->are_given_up || trial->executor->injector.gated ||
        (!settle_of(trial) && !jobs->owe_recovery))
        return true;
    bool has_setup = json_array_size(json_object_get(trial->executor->settings, "setup"));
    struct vigil vigil = {.limit_ms = LONGEST_WAIT_MS,
                          .unhurried_ms = has_setup && !jobs->were_struck ? UNHURRIED_MS : 0};
    if (trial->holds.count) {
        vigil.limit_ms = vigil.real_limit_ms = BESIDE_HOLD_MS;
        return !jobs->owe_recovery && keep_vigil(trial, &vigil) == SETTLED;
    }
    enum ending ending = jobs->owe_recovery ? recover(trial, &vigil) : keep_vigil(trial, &vigil);
    /* With no fault to blame, the job may be waiting for something that no jump reaches. */
    if (ending == UNSETTLED && !jobs->were_struck && !provider_calls_conflict(trial)) {
        vigil.limit_ms = 0;
        ending = keep_vigil(trial, &vigil);
    }
    tell_time(trial, &vigil, ending);
    if (ending == TIMED_OUT)
        return give_up_on_jobs(trial, &vigil);
    if (ending == UNSETTLED) {
        report_stuck_job(trial, &vigil);
        jobs->are_given_up = trial->executor->is_used_up = true;
    }
    return ending != UNASKED;
}

bool jobs_are_left(struct trial *trial)
{
    struct error ignored;
    /* `settle` may overlook a job that a worker has taken already. */
    list_foreach (const struct program, worker, &trial->executor->world->workers)
        if (process_tree_is_held(worker->tree) && !is_held(trial, worker))
            return true;
    return !settle_of(trial) || ask(trial, &ignored) == UNSETTLED;
}

bool jobs_end_soon(struct trial *trial)
{
    return keep_vigil(trial, &(struct vigil){.limit_ms = SOON_MS,
                                             .real_limit_ms = BESIDE_HOLD_MS}) == SETTLED;
}

/* A worker's first job also connects and loads scripts, which would throw an aim off. */
static bool warm_workers(struct trial *trial, const char *route)
{
    bool are_warm = true;
    list_foreach (struct program, worker, &trial->executor->world->workers) {
        are_warm &= worker->warm;
        worker->warm = true;
    }
    if (!are_warm) {
        struct trial aside;
        trial_init_aside(&aside, trial);
        trial_send(&aside,
                   &(struct send_options){.route = route, .may_wait = true, .unobserved = true});
        trial_release(&aside);
    }
    return jobs_settle(trial);
}

bool jobs_close_gate(struct trial *trial, const char *doer, const char *route)
{
    if (!trial->history.attempts.count && !warm_workers(trial, route))
        return false;
    world_settle(trial->executor->world);
    trial->executor->injector.gated = doer;
    return true;
}

bool jobs_close_gate_for_turn(struct trial *trial)
{
    struct buffer workers = {0};
    size_t i;
    json_t *doer;
    json_array_foreach (trial->executor->facts.doers, i, doer)
        if (!text_is(json_string_value(doer), THE_SERVER))
            buffer_printf(&workers, "%s%s", workers.size ? " " : "", json_string_value(doer));
    bool goes_on = !workers.size || jobs_close_gate(trial, text_intern(workers.data), NULL);
    buffer_release(&workers);
    return goes_on;
}

bool jobs_run(struct trial *trial, bool (*is_done)(void *), void *context)
{
    struct injector *injector = &trial->executor->injector;
    bool has_job = !injector->gated || text_is(injector->gated, THE_SERVER) ||
                   !trial_is_answered(trial) || jobs_are_left(trial);
    injector_open_gate(injector);
    world_settle(trial->executor->world);
    /* Beside a hold, `settle` may never say yes, and the held request's lease must last. */
    struct vigil vigil = {.limit_ms = trial->holds.count ? BESIDE_HOLD_MS : REDELIVERY_MS,
                          .real_limit_ms = trial->holds.count ? BESIDE_HOLD_MS : 0,
                          .interrupts = is_done,
                          .context = context};
    if (keep_vigil(trial, &vigil) == TIMED_OUT && !trial->holds.count)
        give_up_on_jobs(trial, &vigil);
    world_settle(trial->executor->world);
    return has_job;
}

void jobs_note_fault(struct trial *trial)
{
    trial->jobs.were_struck = trial->jobs.owe_recovery = trial->is_about_loss = true;
    list_foreach (struct operation, operation, &trial->history.operations)
        operation->may_be_dropped = trial->executor->promises.drops_jobs;
}

bool jobs_start_copy(struct trial *trial)
{
    struct world *world = trial->executor->world;
    const struct program *held = trial_held_job(trial)->instance;
    struct error error;
    size_t before = world->workers.count;
    if (held->config->role == IS_WORKER && !worker_add_copy(world, held, &error))
        return trial_abandon(trial, CODE_DOWN, &error);
    injector_watch_backends(&trial->executor->injector);
    if (world->workers.count > before)
        history_tell(&trial->history, NULL, "a second %s starts%s", held->config->name,
                     program_is_alive(list_last(&world->workers)) ? "" : ", and ends");
    return true;
}

bool jobs_outwait_hold(struct trial *trial)
{
    if (!jobs_start_copy(trial))
        return false;
    struct vigil vigil = {.limit_ms = within_retention_ms(trial, REDELIVERY_MS, 2)};
    enum ending ending = keep_vigil(trial, &vigil);
    if (ending == TIMED_OUT)
        return give_up_on_jobs(trial, &vigil);
    /* `settle` may be unset, overlook the held job or wait for its lock, so time passes anyway. */
    for (int64_t ms = LONGEST_REAL_PAUSE_MS;
         vigil.moved_ms + ms < vigil.limit_ms && executor_can_jump(trial->executor); ms *= 2)
        jump(trial, &vigil, ms);
    tell_time(trial, &vigil, ending);
    trial->jobs.are_taken_over = ending == SETTLED && !trial_holds_lock(trial);
    bool goes_on = tally_count(trial);
    trial->jobs.are_taken_over = false;
    return goes_on;
}
