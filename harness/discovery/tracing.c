#include "harness/discovery/tracing.h"

#include "harness/base/json.h"
#include "harness/discovery/discovery.h"
#include "harness/discovery/unobserved.h"
#include "harness/faults/traces.h"
#include "harness/supervisor/guard.h"
#include "harness/trial/jumps.h"
#include "harness/trial/repeats.h"
#include "harness/trial/send.h"
#include "harness/trial/server_errors.h"
#include "harness/world/call.h"

#include <stdlib.h>

enum {
    TRACES = 3,
    TRACES_IF_BUSY = 5,
    IDLE_SPELLS = 3,
    BACK_OFF_MS = 25,
    LONGEST_TAIL_MS = 80,
    TAIL_MARGIN_MS = 10
};

static bool marks_object(const struct path *trace, const char *object)
{
    path_foreach (step, trace)
        if (step->marked && step->object == object)
            return true;
    return false;
}

/*
 * A call that recurs in an idle spell is not the request's, if nothing of the request goes there.
 */
static struct path without_chatter(const struct path *trace, const struct path *recurring)
{
    struct path kept = {0};
    path_foreach (step, trace)
        if (step->kind != STEP_SEND || !path_has_like(recurring, step) ||
            marks_object(trace, step->object))
            path_append(&kept, step);
    return kept;
}

struct traces {
    struct path each[TRACES_IF_BUSY];
    size_t count;
};

static void release_traces(struct traces *traces)
{
    while (traces->count)
        path_release(&traces->each[--traces->count]);
}

/*
 * A timer's step can look just like the request's, except that it lacks the request's marks. But
 * which of a transaction's pages holds a mark is a matter of chance.
 */
static struct path path_of(const struct executor *executor, const struct traces *traces)
{
    bool is_busy = facts_is_busy(&executor->facts);
    struct path path =
        (is_busy ? path_from_most_traces : path_from_traces)(traces->each, traces->count);
    for (size_t i = 0; i < path.count; i++)
        path.steps[i].marked &= is_busy && !path.steps[i].locked;
    return path;
}

static size_t traces_wanted(const struct executor *executor)
{
    return facts_is_busy(&executor->facts) ? TRACES_IF_BUSY : TRACES;
}

/*
 * Locks belong to the process, so a request need not take one that a timer holds. Its trace then
 * lacks the very step before which it would have held none.
 */
static bool may_lack_locks(const struct executor *executor)
{
    return executor->injector.cursor.met_timer_lock && executor_avoids_interference(executor);
}

/* Adds to `traces` until it has `wanted`. */
static bool collect_traces(struct executor *executor, traced_play *play, const void *context,
                           struct traces *traces, size_t wanted, struct trial *failed)
{
    while (traces->count < wanted) {
        struct trial trial;
        play(&trial, executor, context);
        if (may_lack_locks(executor))
            trial_stop(&trial, TRIAL_INTERFERED, "other work held a lock beside the request");
        bool traced = trial.state == TRIAL_RUNNING || trial.state == TRIAL_DONE;
        if (traced)
            traces->each[traces->count++] =
                without_chatter(&executor->injector.cursor.trace, &executor->facts.background);
        *failed = (struct trial){.state = trial.state, .why = trial.why, .swept_at = NO_INDEX};
        findings_release(&trial.findings); /* the trials with faults will show them again */
        bool again = trial_is_worth_repeating(&trial, !traced && trial.state != TRIAL_INCONCLUSIVE);
        trial_release(&trial);
        if (!traced && !again)
            return false;
    }
    return true;
}

bool tracing_learn_path(struct executor *executor, traced_play *play, const void *context,
                        struct path *path, struct trial *failed)
{
    struct traces traces = {0};
    bool is_whole =
        collect_traces(executor, play, context, &traces, traces_wanted(executor), failed);
    if (is_whole)
        *path = path_of(executor, &traces);
    release_traces(&traces);
    return is_whole;
}

static void raise_to(int64_t *fact, int64_t value)
{
    if (value > *fact)
        *fact = value;
}

struct plain_write {
    const struct traces *traces; /* so far, which says whose turn it is; or NULL */
    bool goes_on;                /* nothing is counted, and the trace goes on after the answer */
};

/* Instances take turns, so that a name that is new at each start shows as one that changes. */
static void play_plain_write(struct trial *trial, struct executor *executor, const void *context)
{
    const struct plain_write *write = context;
    struct send_options options = {
        .point = {.fault = FAULT_TRACE}, .unobserved = write->goes_on, .same_instance = true};
    if (!trial_begin(trial, executor, 2, true))
        return;
    const struct list *instances = &executor->world->instances;
    trial->last_instance =
        instances->items[(write->traces ? write->traces->count : 0) % instances->count];
    const struct attempt *attempt = trial_send(trial, &options);
    if (attempt && attempt->meaning != MEANS_SUCCESS)
        trial_give_up_on_answer(trial, attempt, "a plain write got %s",
                                answer_label(&attempt->exchange->answer).text);
    raise_to(&executor->facts.idle_ms, trial->idle_ms);
}

/* The steps that an instance takes with no request to serve, which the caller releases. */
static struct path trace_idle_spell(struct trial *trial)
{
    struct executor *executor = trial->executor;
    injector_arm(&executor->injector, executor->world->instances.items[0],
                 (struct fault_point){.fault = FAULT_TRACE});
    for (int spell = 0; spell < IDLE_SPELLS; spell++) {
        executor_let_time_pass(executor, IDLE_SPELL_MS);
        /* The timers of two instances have fired at once, and one may have backed off. */
        loop_wait(executor->loop, &(struct wait){.limit_ms = executor->world->timeout_ms,
                                                 .patience_ms = BACK_OFF_MS});
    }
    injector_disarm(&executor->injector);
    return path_copy(&executor->injector.cursor.trace);
}

struct tail {
    const struct executor *executor;
    size_t seen;
};

static bool has_new_step(void *context)
{
    struct tail *tail = context;
    const struct path *trace = &tail->executor->injector.cursor.trace;
    for (; tail->seen < trace->count; tail->seen++)
        if (!path_has_like(&tail->executor->facts.background, &trace->steps[tail->seen]))
            return true;
    return false;
}

/* Some servers record their answer from a timer, a little after they have sent it. */
static int64_t measure_tail_ms(struct executor *executor)
{
    struct trial trial;
    play_plain_write(&trial, executor, &(struct plain_write){.goes_on = true});
    struct tail tail = {executor, executor->injector.cursor.trace.count};
    struct wait wait = {has_new_step, &tail, executor->world->timeout_ms, LONGEST_TAIL_MS, 0};
    bool has_tail = loop_wait(executor->loop, &wait) == WAIT_DONE;
    trial_release(&trial);
    return has_tail ? wait.idle_ms + TAIL_MARGIN_MS : 0;
}

/* Whether no step at all follows a write's answer: then there are no timers to tell apart. */
static bool stays_quiet(struct executor *executor)
{
    struct trial trial;
    play_plain_write(&trial, executor, &(struct plain_write){.goes_on = true});
    struct tail tail = {executor, executor->injector.cursor.trace.count};
    bool is_quiet = trial.state == TRIAL_RUNNING;
    if (is_quiet) {
        executor_let_time_pass(executor, IDLE_SPELL_MS);
        is_quiet = !has_new_step(&tail);
    }
    trial_release(&trial);
    return is_quiet;
}

static bool shares_thread(const struct path *idle, const struct path_step *step)
{
    path_foreach (other, idle)
        if (other->thread == step->thread)
            return true;
    return false;
}

/* Whether timers run on the threads that serve requests, as in Node or Go. */
static bool threads_are_shared(const struct path *idle, const struct traces *traces)
{
    for (size_t i = 0; i < traces->count; i++)
        path_foreach (step, &traces->each[i])
            if (step->serves && shares_thread(idle, step))
                return true;
    return false;
}

static void note_stores(const struct world *world, struct facts *facts)
{
    path_foreach (step, &facts->path) {
        bool is_outside_file = step->outside && step->kind != STEP_SYNC &&
                               !guard_knows_as_log(loop_supervisor(world->loop), step->object);
        if (step->foreign && !facts->foreign && !world->store_left_behind)
            facts->foreign = step->object;
        facts->shares_store |= step->foreign || is_outside_file;
        facts->is_disposable &= !is_outside_file;
    }
}

static bool trace_plain_writes(struct executor *executor, struct traces *traces, size_t wanted,
                               struct remark *why)
{
    struct trial failed;
    if (collect_traces(executor, play_plain_write, &(struct plain_write){.traces = traces}, traces,
                       wanted, &failed))
        return true;
    *why = failed.why;
    return false;
}

/* Threads of timers can be told apart only once some traces have shown that there are such. */
static bool note_timer_threads(struct executor *executor, const struct path *idle,
                               struct remark *why)
{
    struct traces traces = {0};
    bool traced = !idle->count || trace_plain_writes(executor, &traces, TRACES, why);
    executor->facts.timer_threads = traced && idle->count && !threads_are_shared(idle, &traces);
    executor->injector.background = facts_timer_steps(&executor->facts);
    release_traces(&traces);
    return traced;
}

/* A lone instance is restarted between traces, for the same reason that two take turns. */
static bool learn_plain_path(struct executor *executor, struct remark *why)
{
    struct traces traces = {0};
    bool traced = trace_plain_writes(executor, &traces, 1, why) && discover_memory(executor, why) &&
                  trace_plain_writes(executor, &traces, traces_wanted(executor), why);
    if (traced)
        executor->facts.path = path_of(executor, &traces);
    release_traces(&traces);
    note_stores(executor->world, &executor->facts);
    /* Or every scenario that strikes the server would skip, and the run be green. */
    if (traced && !executor->facts.path.count && json_at(executor->settings, "/write/run") &&
        !world_has_no_server(executor->world))
        return remark_set(why, CODE_NOT_REACHED, NULL,
                          "the write's command has its effect with no step of the server\n"
                          "If it does the write itself, check it in a target with no `server`.");
    return traced;
}

struct job_contacts {
    const struct executor *executor;
    struct path *touched;
};

static void note_job_contact(void *context, const struct process_tree *tree,
                             const struct step *step)
{
    const struct job_contacts *contacts = context;
    const struct world *world = contacts->executor->world;
    const struct program *program = world_find_program(world, tree);
    if (!program || program->config->role != IS_WORKER ||
        (step->kind != STEP_SEND && step->kind != STEP_WRITE) ||
        !injector_sees_mark(&contacts->executor->injector, step))
        return;
    struct path_step seen = step_record(step, world->dir);
    seen.marked = true;
    path_append(contacts->touched, &seen);
}

/* Times one whole write with its count, and sees what it touches that the count does not. */
static bool observe_write(struct executor *executor, struct remark *why)
{
    struct trial trial;
    struct path touched = {0};
    if (!trial_begin(&trial, executor, 1, true))
        return discovery_end_trial(&trial, why);
    executor->injector.tap = note_job_contact;
    executor->injector.tap_context = &(struct job_contacts){executor, &touched};
    int64_t started = monotonic_ms();
    executor->injector.contacts = &touched;
    bool going = trial_send(&trial, &(struct send_options){0});
    executor->injector.contacts = NULL;
    raise_to(&executor->facts.write_ms, monotonic_ms() - started + 1);
    executor->injector.tap = NULL;
    if (going && executor->facts.supervised)
        executor->facts.unobserved = unobserved_find(&trial, &touched);
    *why = trial.why;
    trial_release(&trial);
    path_release(&touched);
    return going;
}

static bool learn_timers(struct executor *executor, struct remark *why)
{
    struct trial trial;
    bool began = trial_begin(&trial, executor, 1, true);
    struct path idle = began ? trace_idle_spell(&trial) : (struct path){0};
    *why = trial.why;
    trial_release(&trial);
    if (!began)
        return false;
    path_foreach (step, &idle)
        if (!path_has_like(&executor->facts.background, step))
            path_append(&executor->facts.background, step);
    /* A slow timer may fire once by chance. What follows an answer does so every time. */
    int64_t tail_ms = measure_tail_ms(executor);
    if (tail_ms && measure_tail_ms(executor) && measure_tail_ms(executor))
        raise_to(&executor->facts.tail_ms, tail_ms);
    bool learned = note_timer_threads(executor, &idle, why);
    path_release(&idle);
    return learned;
}

bool tracing_calibrate(struct executor *executor, struct remark *why)
{
    raise_to(&executor->facts.boot_ms, executor->world->boot_ms);
    if (!executor->facts.supervised)
        return discover_memory(executor, why) && observe_write(executor, why);
    bool is_quiet = executor->facts.quiet || stays_quiet(executor);
    executor->facts.quiet = is_quiet;
    return (is_quiet || learn_timers(executor, why)) && learn_plain_path(executor, why) &&
           discover_mappings(executor, why) && observe_write(executor, why) &&
           discover_census(executor, why) && discover_doers(executor, why);
}
