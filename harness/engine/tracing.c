#include "harness/engine/tracing.h"

#include "harness/base/json.h"
#include "harness/engine/discovery.h"
#include "harness/faults/path.h"

#include <stdlib.h>

enum {
    TRACES = 3,
    TRACES_IF_BUSY = 5,
    IDLE_SPELLS = 3,
    BACK_OFF_MS = 25,
    LONGEST_TAIL_MS = 80,
    TAIL_MARGIN_MS = 10
};

static bool is_in(const json_t *signatures, const json_t *step)
{
    char *signature = step_signature(step);
    bool found = json_object_get(signatures, signature);
    free(signature);
    return found;
}

static bool marks_object(const json_t *trace, const json_t *object)
{
    size_t i;
    json_t *step;
    json_array_foreach (trace, i, step)
        if (member_flag(step, "marked") && json_equal(json_object_get(step, "object"), object))
            return true;
    return false;
}

/* What recurs in an idle spell is not the request's if it goes where nothing of the request does.
 */
static json_t *without_chatter(const json_t *trace, const json_t *recurring)
{
    json_t *kept = json_array();
    size_t i;
    json_t *step;
    json_array_foreach (trace, i, step) {
        bool is_chatter = step_kind_of(step) == STEP_SEND && is_in(recurring, step) &&
                          !marks_object(trace, json_object_get(step, "object"));
        if (!is_chatter)
            json_array_append(kept, step);
    }
    return kept;
}

/*
 * A timer's step can look just like the request's, except that it lacks the request's marks. But
 * which of a transaction's pages holds a mark is a matter of chance.
 */
static json_t *path_of(const struct executor *executor, const json_t *traces)
{
    json_t *path = path_from_traces(traces);
    size_t i;
    json_t *step;
    json_array_foreach (path, i, step) {
        json_object_del(step, "thread");
        json_object_del(step, "serves");
        if (!facts_is_busy(executor->facts) || member_flag(step, "locked"))
            json_object_del(step, "marked");
    }
    return path;
}

static size_t traces_wanted(const struct executor *executor)
{
    return facts_is_busy(executor->facts) ? TRACES_IF_BUSY : TRACES;
}

/* Adds to `traces` until it has `wanted`. */
static bool collect_traces(struct executor *executor, traced_play *play, const void *context,
                           json_t *traces, size_t wanted, struct trial *failed)
{
    const json_t *recurring = json_object_get(executor->facts, "background");
    while (json_array_size(traces) < wanted) {
        struct trial trial;
        play(&trial, executor, context);
        bool traced = trial.state == TRIAL_RUNNING || trial.state == TRIAL_DONE;
        if (traced)
            json_array_append_new(traces, without_chatter(executor->injector.trace, recurring));
        *failed = (struct trial){.state = trial.state, .why = trial.why, .swept_at = NO_INDEX};
        findings_release(&trial.findings); /* the trials with faults will show them again */
        bool again = trial_is_worth_repeating(&trial, !traced && trial.state != TRIAL_INCONCLUSIVE);
        trial_release(&trial);
        if (!traced && !again)
            return false;
    }
    return true;
}

json_t *tracing_learn_path(struct executor *executor, traced_play *play, const void *context,
                           struct trial *failed)
{
    json_t *traces = json_array();
    bool is_whole =
        collect_traces(executor, play, context, traces, traces_wanted(executor), failed);
    json_t *path = is_whole ? path_of(executor, traces) : NULL;
    json_decref(traces);
    return path;
}

static void raise_fact(struct executor *executor, const char *name, int64_t value)
{
    if (value > member_integer(executor->facts, name))
        json_object_set_new(executor->facts, name, json_integer(value));
}

struct plain_write {
    const json_t *traces; /* so far, which says whose turn it is; or NULL */
    bool goes_on;         /* nothing is counted, and the trace goes on after the answer */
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
    trial->last_instance = instances->items[json_array_size(write->traces) % instances->count];
    const struct attempt *attempt = trial_send(trial, &options);
    if (attempt && attempt->meaning != MEANS_SUCCESS)
        trial_give_up(trial, CODE_UNEXPECTED_ANSWER, NULL, "a plain write got %d",
                      attempt->exchange->answer.status);
    raise_fact(executor, "idle_ms", trial->idle_ms);
}

/* The steps that an instance takes with no request to serve, as a new array. */
static json_t *trace_idle_spell(struct trial *trial)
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
    return json_incref(executor->injector.trace);
}

static json_t *signatures_of(const json_t *steps)
{
    json_t *signatures = json_object();
    size_t i;
    json_t *step;
    json_array_foreach (steps, i, step) {
        char *signature = step_signature(step);
        json_object_set_new(signatures, signature, json_true());
        free(signature);
    }
    return signatures;
}

struct tail {
    const struct executor *executor;
    size_t seen;
};

static bool has_new_step(void *context)
{
    struct tail *tail = context;
    const json_t *trace = tail->executor->injector.trace;
    for (; tail->seen < json_array_size(trace); tail->seen++)
        if (!is_in(json_object_get(tail->executor->facts, "background"),
                   json_array_get(trace, tail->seen)))
            return true;
    return false;
}

/* Some servers record their answer from a timer, a little after they have sent it. */
static int64_t measure_tail_ms(struct executor *executor)
{
    struct trial trial;
    play_plain_write(&trial, executor, &(struct plain_write){.goes_on = true});
    struct tail tail = {executor, json_array_size(executor->injector.trace)};
    struct wait wait = {has_new_step, &tail, member_integer(executor->settings, "timeout"),
                        LONGEST_TAIL_MS, 0};
    bool has_tail = loop_wait(executor->loop, &wait) == WAIT_DONE;
    trial_release(&trial);
    return has_tail ? wait.idle_ms + TAIL_MARGIN_MS : 0;
}

/* Whether no step at all follows a write's answer: then there are no timers to tell apart. */
static bool stays_quiet(struct executor *executor)
{
    struct trial trial;
    play_plain_write(&trial, executor, &(struct plain_write){.goes_on = true});
    struct tail tail = {executor, json_array_size(executor->injector.trace)};
    bool is_quiet = trial.state == TRIAL_RUNNING;
    if (is_quiet) {
        executor_let_time_pass(executor, IDLE_SPELL_MS);
        is_quiet = !has_new_step(&tail);
    }
    trial_release(&trial);
    return is_quiet;
}

static bool shares_thread(const json_t *idle, const json_t *step)
{
    size_t i;
    json_t *other;
    json_array_foreach (idle, i, other)
        if (member_integer(other, "thread") == member_integer(step, "thread"))
            return true;
    return false;
}

/* Whether timers run on the threads that serve requests, as in Node or Go. */
static bool threads_are_shared(const json_t *idle, const json_t *traces)
{
    size_t i, j;
    json_t *trace, *step;
    json_array_foreach (traces, i, trace)
        json_array_foreach (trace, j, step)
            if (member_flag(step, "serves") && shares_thread(idle, step))
                return true;
    return false;
}

static void note_stores(struct executor *executor, const json_t *path)
{
    size_t i;
    json_t *step;
    json_array_foreach (path, i, step) {
        bool is_kept_outside = member_flag(step, "outside") && step_kind_of(step) != STEP_SYNC;
        if (member_flag(step, "foreign") && !json_object_get(executor->facts, "foreign"))
            json_object_set(executor->facts, "foreign", json_object_get(step, "object"));
        if (member_flag(step, "foreign") || is_kept_outside)
            json_object_set_new(executor->facts, "shares_store", json_true());
    }
}

static bool trace_plain_writes(struct executor *executor, json_t *traces, size_t wanted,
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
static bool note_timer_threads(struct executor *executor, const json_t *idle, struct remark *why)
{
    json_t *traces = json_array();
    bool traced = !json_array_size(idle) || trace_plain_writes(executor, traces, TRACES, why);
    if (traced && json_array_size(idle) && !threads_are_shared(idle, traces))
        json_object_set_new(executor->facts, "timer_threads", json_true());
    executor->injector.background = facts_timer_steps(executor->facts);
    json_decref(traces);
    return traced;
}

/* A lone instance is restarted between traces, for the same reason that two take turns. */
static bool learn_plain_path(struct executor *executor, struct remark *why)
{
    json_t *traces = json_array();
    bool traced = trace_plain_writes(executor, traces, 1, why) && discover_memory(executor, why) &&
                  trace_plain_writes(executor, traces, traces_wanted(executor), why);
    if (traced)
        json_object_set_new(executor->facts, "path", path_of(executor, traces));
    json_decref(traces);
    note_stores(executor, json_object_get(executor->facts, "path"));
    return traced;
}

/* Times one whole write with its count, and sees what it touches that the count does not. */
static bool observe_write(struct executor *executor, struct remark *why)
{
    struct trial trial;
    json_t *touched = json_object();
    const json_t *workers = json_object_get(executor->settings, "workers");
    if (!trial_begin(&trial, executor, 1, true))
        return discovery_end_trial(&trial, why);
    list_foreach (struct program, program, &executor->world->services)
        if (json_object_get(workers, program->tree->name) == program->settings)
            injector_watch(&executor->injector, program->tree);
    int64_t started = monotonic_ms();
    executor->injector.contacts = touched;
    bool going = trial_send(&trial, &(struct send_options){0});
    executor->injector.contacts = NULL;
    raise_fact(executor, "write_ms", monotonic_ms() - started + 1);
    list_foreach (struct program, program, &executor->world->services)
        program->tree->watcher = NULL;
    if (going && member_flag(executor->facts, "supervised"))
        json_object_set_new(executor->facts, "unobserved", unobserved_find(&trial, touched));
    *why = trial.why;
    trial_release(&trial);
    json_decref(touched);
    return going;
}

static bool learn_timers(struct executor *executor, struct remark *why)
{
    struct trial trial;
    json_t *idle = trial_begin(&trial, executor, 1, true) ? trace_idle_spell(&trial) : NULL;
    *why = trial.why;
    trial_release(&trial);
    if (!idle)
        return false;
    json_object_set_new(executor->facts, "background", signatures_of(idle));
    /* A slow timer may fire once by chance. What follows an answer does so every time. */
    int64_t tail_ms = measure_tail_ms(executor);
    if (tail_ms && measure_tail_ms(executor) && measure_tail_ms(executor))
        raise_fact(executor, "tail_ms", tail_ms);
    bool learned = note_timer_threads(executor, idle, why);
    json_decref(idle);
    return learned;
}

bool tracing_calibrate(struct executor *executor, struct remark *why)
{
    raise_fact(executor, "boot_ms", executor->world->boot_ms);
    if (!member_flag(executor->facts, "supervised"))
        return discover_memory(executor, why) && observe_write(executor, why);
    bool is_quiet = member_flag(executor->facts, "quiet") || stays_quiet(executor);
    json_object_set_new(executor->facts, "quiet", json_boolean(is_quiet));
    return (is_quiet || learn_timers(executor, why)) && learn_plain_path(executor, why) &&
           discover_mappings(executor, why) && observe_write(executor, why);
}
