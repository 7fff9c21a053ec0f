#include "harness/trial/turns.h"

#include "harness/base/memory.h"
#include "harness/supervisor/clock.h"
#include "harness/trial/advice.h"
#include "harness/trial/holds.h"
#include "harness/trial/instances.h"
#include "harness/trial/jobs.h"
#include "harness/trial/landing.h"
#include "harness/trial/tally.h"
#include "harness/trial/waits.h"
#include "harness/trial/workers.h"

#include <stdlib.h>

static struct followed *find(const struct trial *trial, const struct attempt *attempt)
{
    list_foreach (struct followed, followed, &trial->followed)
        if (followed->attempt == attempt)
            return followed;
    return NULL;
}

const struct followed *trial_find_followed(const struct trial *trial, const struct attempt *attempt)
{
    return find(trial, attempt);
}

static struct followed *follow(struct trial *trial, struct attempt *attempt,
                               struct program *instance)
{
    struct followed *followed = allocate(sizeof *followed);
    const struct facts *facts = &trial->executor->facts;
    *followed = (struct followed){
        .attempt = attempt,
        .instance = instance,
        .leash = {.tree = instance->tree, .plain = &facts->path, .idle = &facts->background}};
    list_append(&trial->followed, followed);
    return followed;
}

static struct list *leashes_of(const struct trial *trial)
{
    return &trial->executor->injector.leashes;
}

static bool is_alone(const struct trial *trial)
{
    return trial->executor->world->instances_wanted == 1;
}

static void put_on_leash(struct trial *trial, struct followed *followed, struct turn turn)
{
    followed->leash.until = turn.until;
    followed->leash.stops_at_once = false;
    followed->leash.stops_thread = turn.is_brief || trial->executor->repeats.misses;
    list_remove(leashes_of(trial), &followed->leash);
    list_append(leashes_of(trial), &followed->leash);
}

/* Takes note of the hold that its leash has made, if any. */
static bool take_hold(struct trial *trial, struct followed *followed)
{
    struct leash *leash = &followed->leash;
    if (!leash->hold)
        return false;
    struct program *program = world_find_program(trial->executor->world, hold_tree(leash->hold));
    trial_add_hold(trial, (struct held){followed->attempt, program, leash->hold, leash->step,
                                        .has_lock = leash->is_locked});
    leash->hold = NULL;
    list_remove(leashes_of(trial), leash);
    return true;
}

/* Effects are read through an instance, and there may be none to spare. */
static bool can_count(const struct trial *trial)
{
    return !trial_holds_lock(trial) &&
           (trial_has_free_instance(trial) || (!trial->holds.count && !leashes_of(trial)->count));
}

static size_t count_taken(const struct followed *followed)
{
    return followed->leash.trail.count - (followed->footing == STANDS_HELD);
}

static bool count_after(struct trial *trial, struct followed *followed)
{
    if (trial->state != TRIAL_RUNNING || !can_count(trial))
        return trial->state == TRIAL_RUNNING;
    followed->counted = count_taken(followed);
    return tally_count(trial);
}

/*
 * Counting takes as long as a turn, so it is left out after one that only read. Should such a turn
 * have had an effect after all, the next count shows it.
 */
static bool has_only_read(const struct followed *followed)
{
    return followed->attempt->operation->effects &&
           !trail_writes_in(&followed->leash.trail, followed->counted, count_taken(followed));
}

static bool stay_held(struct trial *trial, struct followed *followed, struct turn turn)
{
    followed->footing = STANDS_HELD;
    if (turn.is_brief)
        return true;
    trial_tell_fault(trial, followed->attempt, (struct fault_point){.fault = FAULT_HOLD},
                     &followed->leash.step);
    if (followed->leash.step.doer)
        return trial_start_second_worker(trial);
    return has_only_read(followed) || count_after(trial, followed);
}

/* Whenever it wakes, it is held at once, so that it does not run beside another's turn. */
static bool stay_waiting(struct trial *trial, struct followed *followed)
{
    followed->footing = STANDS_WAITING;
    followed->leash.stops_at_once = true;
    timeline_set(&trial->history.timeline, COLUMN_ANSWER, "waits");
    if (!is_alone(trial))
        return true;
    /* In one process, its steps could not be told from those of the request that it waits for. */
    list_remove(leashes_of(trial), &followed->leash);
    struct remark why;
    remark_set(&why, CODE_LONE_INSTANCE, advice_for("two instances"), LONE_INSTANCE);
    return !trial->holds.count || trial_stop_with(trial, TRIAL_UNTRIED, &why);
}

static bool stay_ended(struct trial *trial, struct followed *followed)
{
    struct attempt *attempt = followed->attempt;
    followed->footing = STANDS_ENDED;
    list_remove(leashes_of(trial), &followed->leash);
    trial_note_unread_clock(trial);
    /* A store that will not wait for a held lock says so with an error. */
    if (attempt->meaning == MEANS_ERROR && trial_holds_lock(trial))
        return trial_yield_to(trial, attempt->name);
    const struct attempt *first = history_first_success(&trial->history, attempt->operation);
    if (first != attempt && has_only_read(followed)) {
        attempt->only_read = true;
        attempt->new_effects = 0;
        return trial->state == TRIAL_RUNNING;
    }
    if (attempt->meaning == MEANS_SUCCESS && can_count(trial))
        return trial_count_success(trial, attempt);
    return attempt->held ? count_after(trial, followed) : trial->state == TRIAL_RUNNING;
}

static bool has_stopped_or_answered(void *context)
{
    const struct followed *followed = context;
    return followed->leash.hold || followed->attempt->exchange->done;
}

static bool has_stopped(void *context)
{
    return ((const struct followed *)context)->leash.hold;
}

/* The workers have stood still during the request. Now the turn goes on in them. */
static void follow_job(struct trial *trial, struct followed *followed)
{
    struct leash *leash = &followed->leash;
    bool is_answered = followed->attempt->answered;
    if (!leash->hold && (leash->follows_job || trial->executor->injector.gated) &&
        (is_answered || !trial->holds.count)) {
        leash->tree =
            is_answered ? NULL : leash->tree; /* its instance is free to answer `settle` */
        leash->follows_job = leash->follows_job || jobs_are_left(trial);
        if (leash->follows_job)
            jobs_run(trial, has_stopped, followed);
        trial_settle(trial);
    }
    leash->follows_job = false;
    injector_open_gate(&trial->executor->injector);
}

static bool see_turn_through(struct trial *trial, struct followed *followed, struct turn turn)
{
    bool was_answered = followed->attempt->exchange->done;
    enum waited waited = trial_wait(trial, has_stopped_or_answered, followed, true);
    if (waited != WAIT_DONE && waited != WAIT_STALLED)
        return false;
    if (was_answered)
        trial_let_finish(trial);
    else if (!turn.is_brief || !followed->leash.hold)
        trial_settle(trial);
    injector_unpark_timers(&trial->executor->injector);
    follow_job(trial, followed);
    list_foreach (struct followed, waiter, &trial->followed)
        if (waiter != followed)
            take_hold(trial, waiter);
    if (take_hold(trial, followed))
        return stay_held(trial, followed, turn);
    return followed->attempt->answered ? stay_ended(trial, followed)
                                       : stay_waiting(trial, followed);
}

struct attempt *trial_send_until(struct trial *trial, const struct send_options *options,
                                 struct turn turn)
{
    if (trial->followed.count && !trial_has_free_instance(trial) && leashes_of(trial)->count) {
        trial_yield_to(trial, options->name);
        return NULL;
    }
    /* After a restart there is one instance, and no other may start beside a hold. */
    bool may_need_more = turn.until.name && !turn.is_brief && !trial->holds.count &&
                         trial->executor->world->instances.count < trial->instances;
    if (may_need_more && !trial_fill(trial, trial->instances))
        return NULL;
    if (!jobs_close_gate_for_turn(trial))
        return NULL;
    injector_park_timers(&trial->executor->injector);
    struct program *instance;
    struct attempt *attempt = trial_launch(trial, options, &instance);
    if (!attempt)
        return NULL;
    if (is_alone(trial) && turn.until.name)
        process_tree_note_bystanders(instance->tree);
    struct followed *followed = follow(trial, attempt, instance);
    put_on_leash(trial, followed, turn);
    return see_turn_through(trial, followed, turn) ? attempt : NULL;
}

/* Its hold, which one that was left waiting may have come to since; or NULL. */
static struct held *find_hold(struct trial *trial, struct attempt *attempt)
{
    struct followed *followed = find(trial, attempt);
    if (followed)
        take_hold(trial, followed);
    struct held *held = trial_find_held(trial, attempt);
    if (held && !followed) {
        followed = follow(trial, attempt, held->instance);
        followed->leash.step = held->step;
        followed->footing = STANDS_HELD;
    }
    return held;
}

static void break_call(struct trial *trial, const struct held *held, enum fault fault)
{
    struct fault_point point = {.fault = fault, .at_once = true};
    injector_arm(&trial->executor->injector, held->instance, point);
    trial_tell_fault(trial, held->attempt, point, &held->step);
    const struct facts *facts = &trial->executor->facts;
    trial->may_have_broken_timer |= !facts->timer_threads && !held->step.marked &&
                                    path_has_like(&facts->background, &held->step);
    held->attempt->is_cut_short |= held->step.kind == STEP_ANSWER;
    held->instance->warm = false; /* its connection may stay broken until it is next used */
}

static bool can_break(const struct held *held, enum fault fault)
{
    if (hold_is_delay(held->hold))
        return false;
    return fault == FAULT_FAIL ? step_kind_errno(held->step.kind)
                               : held->step.kind == STEP_SYNC || held->step.kind == STEP_SEND;
}

bool trial_resume(struct trial *trial, struct attempt *attempt, enum fault fault, struct turn turn)
{
    struct injector *injector = &trial->executor->injector;
    struct held *held = find_hold(trial, attempt);
    struct followed *followed = find(trial, attempt);
    if (fault && (!held || !can_break(held, fault)))
        return trial_stop(trial, TRIAL_UNTRIED, "%s is not held at a step that can %s",
                          attempt->name, fault == FAULT_FAIL ? "fail" : "seem to fail");
    if (!followed || followed->footing == STANDS_ENDED)
        return true;
    followed->leash.follows_job = held && held->step.doer;
    if (!followed->leash.follows_job && !jobs_close_gate_for_turn(trial))
        return false;
    injector_park_timers(injector);
    trail_begin_turn(&followed->leash.trail, fault);
    put_on_leash(trial, followed, turn);
    if (fault)
        break_call(trial, held, fault);
    else
        history_tell(&trial->history, attempt->name, "%s",
                     followed->footing == STANDS_WAITING ? "goes on" : "released");
    if (held) {
        followed->leash.is_resuming = !hold_is_delay(held->hold);
        trial_end_hold(trial, held);
    }
    bool goes_on = see_turn_through(trial, followed, turn);
    injector_disarm(injector);
    if (fault && !injector->cursor.has_landed)
        return trial_stop(trial, TRIAL_UNTRIED, "the call gets no reply that could be lost");
    return goes_on;
}

bool trial_kill_held(struct trial *trial, struct attempt *attempt)
{
    struct held *held = find_hold(trial, attempt);
    if (!held)
        return trial_stop(trial, TRIAL_UNTRIED, "%s is not held", attempt->name);
    if (is_alone(trial) && trial->holds.count > 1 && !held->step.doer)
        return trial_stop(trial, TRIAL_UNTRIED, "a kill would end every request that is held");
    trial_tell_fault(trial, attempt, (struct fault_point){.fault = FAULT_KILL}, &held->step);
    attempt->is_cut_short |= held->step.kind == STEP_ANSWER;
    find(trial, attempt)->footing = STANDS_ENDED;
    trial_kill(trial, held);
    return count_after(trial, find(trial, attempt));
}

void trial_unleash(struct trial *trial)
{
    list_foreach (struct followed, followed, &trial->followed) {
        take_hold(trial, followed);
        list_remove(leashes_of(trial), &followed->leash);
    }
}

void turns_release(struct trial *trial)
{
    list_foreach (struct followed, followed, &trial->followed)
        trail_release(&followed->leash.trail);
    list_release(&trial->followed, free);
}
