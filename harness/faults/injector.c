#include "harness/faults/injector.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include "harness/supervisor/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTEST_MARK = 7, PARKING_ROUNDS = 4 };

struct hold {
    struct process_tree *tree;
    pid_t thread; /* or one of the two below */
    ino_t socket; /* whose bytes are delayed, or 0 */
};

enum {
    EVERY_THREAD = 0, /* as a long pause would hold them */
    NO_THREAD = -2,   /* only the call is delayed, as a slow store would */
};

const char *fault_name(enum fault fault)
{
    static const char *const names[FAULTS] = {
        [FAULT_SHORT] = "short", [FAULT_HOLD] = "hold", [FAULT_KILL] = "kill",
        [FAULT_POWER] = "power", [FAULT_FAIL] = "fail", [FAULT_LOSE] = "lose"};
    return names[fault];
}

void injector_init(struct injector *injector, struct world *world)
{
    *injector = (struct injector){.world = world,
                                  .old_marks = json_object(),
                                  .threads = json_object(),
                                  .timed_trees = json_object()};
}

void injector_release(struct injector *injector)
{
    injector_set_marks(injector, NULL, NULL);
    json_decref(injector->old_marks);
    json_decref(injector->threads);
    json_decref(injector->timed_trees);
    path_release(&injector->cursor.trace);
    buffer_release(&injector->cursor.cut);
    list_release(&injector->leashes, NULL);
    list_release(&injector->holds, free);
    *injector = (struct injector){0};
}

void injector_set_marks(struct injector *injector, const char *key, const char *marker)
{
    const char *marks[MARKS] = {key, marker};
    for (size_t i = 0; i < MARKS; i++) {
        if (injector->marks[i])
            json_object_set_new_nocheck(injector->old_marks, injector->marks[i], json_true());
        free(injector->marks[i]);
        bool telling = marks[i] && strlen(marks[i]) >= SHORTEST_MARK;
        injector->marks[i] = telling ? text_copy(marks[i]) : NULL;
    }
}

static bool carries(const struct step *step, const char *mark)
{
    return mark && memmem(step->payload, step->payload_size, mark, strlen(mark));
}

bool injector_sees_mark(const struct injector *injector, const struct step *step)
{
    return carries(step, injector->marks[0]) || carries(step, injector->marks[1]);
}

/* What a step shows of whose it is. */
struct signs {
    bool marked; /* it is an answer, or carries one of the latest request's marks */
    bool serves; /* and is surely done for a request */
};

/* A timer that shares a page with a request's row writes its mark again, so only the first counts.
 */
static struct signs read_signs(struct injector *injector, const struct step *step)
{
    struct signs signs = {step->kind == STEP_ANSWER, step->kind == STEP_ANSWER};
    for (size_t i = 0; i < MARKS; i++) {
        const char *mark = injector->marks[i];
        if (!carries(step, mark))
            continue;
        signs.marked = true;
        signs.serves |= step->kind == STEP_SEND || !json_object_get(injector->old_marks, mark);
        json_object_set_new_nocheck(injector->old_marks, mark, json_true());
    }
    return signs;
}

/*
 * A timer's thread is one that took steps before the request came, and has never served one. Only
 * those of its steps are passed over that also recur in an idle spell.
 */
static bool is_background(const struct injector *injector, const char *thread,
                          const struct path_step *step)
{
    return path_has_like(injector->background, step) &&
           json_is_false(json_object_get(injector->threads, thread));
}

static enum step_fate land(struct injector *injector, const struct path_step *step,
                           enum step_fate fate)
{
    injector->cursor.step = *step;
    injector->cursor.has_landed = true;
    injector_disarm(injector);
    return fate;
}

static bool has_one_instance(const struct injector *injector)
{
    return injector->world->instances_wanted == 1;
}

bool hold_is_delay(const struct hold *hold)
{
    return hold->socket;
}

const struct process_tree *hold_tree(const struct hold *hold)
{
    return hold->tree;
}

/* Only `stops_thread`, `is_slow` and `doer` of `how` matter. A job is always held whole. */
static enum step_fate hold(struct injector *injector, struct process_tree *tree,
                           const struct step *step, struct fault_point how, struct hold **made)
{
    bool spares_others = how.is_slow || (has_one_instance(injector) && !how.doer);
    bool delays = spares_others && !how.stops_thread && step->kind == STEP_SEND &&
                  (how.is_slow || member_flag(injector->slow_stores, step->object));
    pid_t thread = delays ? NO_THREAD : spares_others ? step->thread : EVERY_THREAD;
    tree->is_slow = how.is_slow;
    *made = allocate(sizeof **made);
    **made = (struct hold){tree, thread, delays ? step->socket : 0};
    list_append(&injector->holds, *made);
    return delays ? STEP_IS_DELAYED : STEP_IS_HELD;
}

/* The service is ours too, so its reply is cut off at its end, once it has done the work. */
static enum step_fate await_reply(struct injector *injector, const struct step *step,
                                  const struct path_step *seen)
{
    injector->cursor.tree = NULL;
    injector->cursor.step = *seen;
    injector->cursor.awaits_reply = true;
    injector->cursor.caller_port = step->caller_port;
    return STEP_GOES;
}

/* Moves on over a step, and says whether the fault is to land there. */
static bool advance(struct headway *headway, const struct fault_point *point,
                    const struct path_step *step)
{
    if (!point->path)
        return point->at_once || (step->kind != STEP_ANSWER && step_kind_errno(step->kind));
    size_t before = headway->passed;
    bool had_strayed = headway->has_strayed;
    headway->passed = path_advance(point->path, before, step, point->loosely);
    headway->has_strayed = headway->passed == before &&
                           (had_strayed || (step->kind != STEP_LOCK && step->kind != STEP_UNLOCK));
    if (headway->passed <= point->index)
        return false;
    headway->may_have_overshot |= had_strayed && before <= point->index &&
                                  headway->passed > point->index + 1 &&
                                  !path_may_leave_out(point->path, point->index);
    /* If the step was left out, the next will do for a hold, but cannot fail in its stead. */
    return point->fault < FAULT_FAIL || step->kind == path_at(point->path, point->index)->kind;
}

static enum step_fate follow(struct injector *injector, struct process_tree *tree,
                             const struct step *step, struct path_step *seen)
{
    struct cursor *cursor = &injector->cursor;
    struct headway *headway = cursor->takers;
    while (headway->tree && headway->tree != tree && headway < cursor->takers + MOST_TAKERS - 1)
        headway++;
    headway->tree = tree;
    cursor->headway = headway;
    seen->taker = (size_t)(headway - cursor->takers);
    /* Counting is slow, and a store writes hundreds of pages with no other step between. */
    if (step->kind != STEP_WRITE || seen->object != headway->last_written)
        headway->locks = process_count_locks(step->process);
    headway->last_written = step->kind == STEP_WRITE ? seen->object : NULL;
    seen->locks = headway->locks;
    if (cursor->point.fault == FAULT_TRACE) {
        if (cursor->trace.count < LONGEST_TRACE)
            path_append(&cursor->trace, seen);
        return STEP_GOES;
    }
    if (!advance(headway, &cursor->point, seen))
        return STEP_GOES;
    if (cursor->point.fault == FAULT_FAIL)
        return land(injector, seen, STEP_FAILS);
    if (cursor->point.fault == FAULT_SHORT) {
        buffer_add(&cursor->cut, step->payload, step->payload_size);
        return land(injector, seen, STEP_IS_CUT_SHORT);
    }
    struct fault_point how = cursor->point;
    how.stops_thread |= fault_kills(how.fault);
    if (how.fault != FAULT_LOSE)
        return land(injector, seen, hold(injector, tree, step, how, &cursor->hold));
    return step->kind == STEP_SEND ? await_reply(injector, step, seen)
                                   : land(injector, seen, STEP_SEEMS_FAILED);
}

static bool is_held(const struct injector *injector, const struct process_tree *tree, pid_t thread)
{
    list_foreach (struct hold, hold, &injector->holds)
        if (hold->tree == tree && (hold->thread == EVERY_THREAD || hold->thread == thread))
            return true;
    return false;
}

static void note_contact(struct injector *injector, const struct step *step, bool marked)
{
    bool calls = step->kind == STEP_CONNECT || step->kind == STEP_SEND;
    if (!injector->contacts || !(calls || (marked && step->kind == STEP_WRITE)))
        return;
    struct path_step seen = step_record(step, injector->world->dir);
    struct path_step *known = path_find_object(injector->contacts, seen.object);
    seen.marked = marked;
    if (!known)
        path_append(injector->contacts, &seen);
    else if (marked)
        *known = seen;
}

struct id {
    char text[16];
};

static struct id id_of(pid_t thread)
{
    struct id id;
    snprintf(id.text, sizeof id.text, "%d", thread);
    return id;
}

bool injector_knows_timers(const struct injector *injector, const struct process_tree *tree)
{
    if (!injector->background || !tree)
        return true;
    size_t i;
    json_t *thread;
    json_array_foreach (json_object_get(injector->timed_trees, id_of(tree->leader).text), i, thread)
        if (json_is_false(json_object_get(injector->threads, json_string_value(thread))))
            return true;
    return false;
}

static struct leash *leash_on(const struct injector *injector, const struct process_tree *tree)
{
    list_foreach (struct leash, leash, &injector->leashes)
        if (leash->tree == tree)
            return leash;
    return NULL;
}

/* The doer whose steps the cursor follows just now, or NULL. */
static const char *followed_doer(const struct injector *injector)
{
    return injector->cursor.tree ? injector->cursor.point.doer : NULL;
}

static bool is_followed(const struct injector *injector, const struct process_tree *instance)
{
    const char *doer = followed_doer(injector);
    return (doer ? text_is(doer, THE_SERVER) : instance == injector->cursor.tree) ||
           leash_on(injector, instance);
}

/* Any instance may pick a job up. The one that serves the request has time for it afterwards. */
static enum step_fate follow_job_in_server(struct injector *injector, struct process_tree *tree,
                                           const struct step *step)
{
    struct cursor *cursor = &injector->cursor;
    cursor->has_answered |= tree == cursor->tree && step->kind == STEP_ANSWER;
    if (step->kind == STEP_ANSWER || tree == injector->asked ||
        (tree == cursor->tree && !cursor->has_answered))
        return STEP_GOES;
    struct path_step seen = step_record_in_job(step, injector->world->dir, THE_SERVER);
    seen.marked = injector_sees_mark(injector, step);
    return follow(injector, tree, step, &seen);
}

static enum step_fate pull_leash(struct injector *injector, struct process_tree *tree,
                                 const struct step *step, const struct path_step *seen,
                                 struct leash *leash)
{
    if (!leash || leash->hold || !leash_stops_at(leash, step, seen))
        return STEP_GOES;
    struct fault_point how = {.stops_thread = leash->stops_thread, .doer = seen->doer};
    return hold(injector, tree, step, how, &leash->hold);
}

static void note_thread(struct injector *injector, const struct process_tree *tree,
                        const char *thread, bool serves)
{
    bool is_new = !is_followed(injector, tree) && !json_object_get(injector->threads, thread);
    if (serves || is_new)
        json_object_set_new(injector->threads, thread, json_boolean(serves));
    if (serves || !is_new)
        return;
    struct id leader = id_of(tree->leader);
    if (!json_object_get(injector->timed_trees, leader.text))
        json_object_set_new(injector->timed_trees, leader.text, json_array());
    json_array_append_new(json_object_get(injector->timed_trees, leader.text), json_string(thread));
}

static void see_whether_finished(struct cursor *cursor, const struct step *step)
{
    size_t rest = step->payload_size;
    cursor->was_finished =
        step->kind == STEP_WRITE && rest && rest < cursor->cut.size &&
        memcmp(cursor->cut.data + cursor->cut.size - rest, step->payload, rest) == 0;
    buffer_release(&cursor->cut);
}

static enum step_fate judge_instance_step(struct injector *injector, struct process_tree *tree,
                                          const struct step *step)
{
    if (is_held(injector, tree, step->thread))
        return STEP_IS_HELD;
    if (!step_kind_is_on_file(step->kind) && text_is(injector->outage, step->object)) {
        injector->hits++;
        return STEP_FAILS;
    }
    if (injector->cursor.cut.size && step->thread == injector->cursor.step.thread)
        see_whether_finished(&injector->cursor, step);
    struct id id = id_of(step->thread);
    const char *thread = id.text;
    struct signs signs = read_signs(injector, step);
    note_contact(injector, step, signs.marked);
    if (injector->background ||
        (injector->studies_threads && (injector->is_jumping || signs.serves)))
        note_thread(injector, tree, thread, signs.serves);
    if (!is_followed(injector, tree) || step->kind == STEP_CONNECT)
        return STEP_GOES;

    if (text_is(followed_doer(injector), THE_SERVER))
        return follow_job_in_server(injector, tree, step);
    struct path_step seen = step_record(step, injector->world->dir);
    seen.marked = signs.marked;
    seen.serves = signs.serves;
    if (is_background(injector, thread, &seen))
        return STEP_GOES;
    bool is_timers =
        !injector->background && json_is_false(json_object_get(injector->threads, thread));
    enum step_fate fate =
        pull_leash(injector, tree, step, &seen, is_timers ? NULL : leash_on(injector, tree));
    bool is_aimed_at = tree == injector->cursor.tree && !injector->cursor.point.doer;
    return fate == STEP_GOES && is_aimed_at ? follow(injector, tree, step, &seen) : fate;
}

static struct leash *leash_on_job(const struct injector *injector)
{
    list_foreach (struct leash, leash, &injector->leashes)
        if (leash->follows_job)
            return leash;
    return NULL;
}

static bool is_among(const char *doer, const struct process_tree *worker)
{
    return doer && !text_is(doer, THE_SERVER) && text_has_word(doer, worker->name);
}

static enum step_fate judge_worker_step(struct injector *injector, struct process_tree *tree,
                                        const struct step *step)
{
    if (is_held(injector, tree, step->thread) || is_among(injector->gated, tree))
        return STEP_IS_HELD;
    bool is_marked = injector_sees_mark(injector, step);
    injector->marked_job_steps += is_marked;
    struct leash *leash = leash_on_job(injector);
    bool is_aimed_at = tree == injector->cursor.tree || is_among(followed_doer(injector), tree);
    if ((!leash && !is_aimed_at) || step->kind == STEP_CONNECT || step->kind == STEP_ANSWER)
        return STEP_GOES;
    struct path_step seen = step_record_in_job(step, injector->world->dir, tree->name);
    seen.marked = is_marked;
    enum step_fate fate = pull_leash(injector, tree, step, &seen, leash);
    return fate == STEP_GOES && is_aimed_at ? follow(injector, tree, step, &seen) : fate;
}

static bool is_for_another_service(const struct world *world, const struct process_tree *tree,
                                   const struct step *step)
{
    if (step->kind != STEP_ANSWER)
        return step->kind == STEP_SEND && world_find_service(world, step->object);
    const struct process_tree *caller = supervisor_find_caller(tree->supervisor, step->caller_port);
    const struct program *program =
        caller && caller != tree ? world_find_program(world, caller) : NULL;
    return program && program->config->role == IS_SERVICE;
}

static enum step_fate judge_service_step(struct injector *injector, struct process_tree *tree,
                                         const struct step *step)
{
    const struct cursor *cursor = &injector->cursor;
    if (cursor->awaits_reply && step->kind == STEP_ANSWER &&
        text_is(tree->name, cursor->step.object) && step->caller_port == cursor->caller_port)
        return land(injector, &cursor->step, STEP_FAILS);
    if (!injector->has_lag || !is_for_another_service(injector->world, tree, step))
        return STEP_GOES;
    injector->hits++;
    return STEP_IS_DELAYED;
}

static enum step_fate watch(void *context, struct process_tree *tree, const struct step *step)
{
    struct injector *injector = context;
    const struct program *program = world_find_program(injector->world, tree);
    int role = program ? (int)program->config->role : IS_SERVER; /* a command passes for one */
    enum step_fate fate = role == IS_SERVER   ? judge_instance_step(injector, tree, step)
                          : role == IS_WORKER ? judge_worker_step(injector, tree, step)
                                              : judge_service_step(injector, tree, step);
    if (fate == STEP_GOES && injector->tap)
        injector->tap(injector->tap_context, tree, step);
    return fate;
}

static bool has_hold_on(const struct injector *injector, const struct process_tree *tree)
{
    list_foreach (struct hold, hold, &injector->holds)
        if (hold->tree == tree)
            return true;
    return false;
}

static bool attends(const void *context, const struct process_tree *tree)
{
    const struct injector *injector = context;
    return is_followed(injector, tree) || has_hold_on(injector, tree) ||
           injector->cursor.awaits_reply || injector->outage || injector->cursor.cut.size ||
           injector->contacts || injector->background || injector->studies_threads || injector->tap;
}

static bool attends_service(const void *context, const struct process_tree *tree)
{
    const struct injector *injector = context;
    (void)tree;
    return injector->cursor.awaits_reply || injector->has_lag || injector->tap;
}

static bool keeps_delay(const void *context, ino_t socket)
{
    const struct injector *injector = context;
    list_foreach (struct hold, hold, &injector->holds)
        if (hold->socket == socket)
            return true;
    return false;
}

void injector_watch(struct injector *injector, struct process_tree *tree)
{
    if (tree && !tree->dying) {
        tree->watcher = watch;
        tree->attends = attends;
        tree->keeps_delay = keeps_delay;
        tree->context = injector;
    }
}

void injector_watch_backends(struct injector *injector)
{
    list_foreach (struct program, worker, &injector->world->workers) {
        injector_watch(injector, worker->tree);
        worker->tree->attends = NULL;
    }
    list_foreach (struct program, service, &injector->world->services) {
        injector_watch(injector, service->tree);
        service->tree->attends = attends_service;
    }
}

void injector_open_gate(struct injector *injector)
{
    const char *doer = injector->gated;
    injector->gated = NULL;
    list_foreach (struct program, worker, &injector->world->workers)
        if (is_among(doer, worker->tree))
            process_tree_release(worker->tree);
}

void injector_end_lag(struct injector *injector)
{
    bool had_lag = injector->has_lag;
    injector->has_lag = false;
    list_foreach (struct program, service, &injector->world->services)
        if (had_lag)
            process_tree_release(service->tree);
}

/* Asks each that is not parked yet, and says whether there were any. */
static bool ask_timers_to_park(struct injector *injector)
{
    struct supervisor *supervisor = loop_supervisor(injector->world->loop);
    bool any = false;
    const char *id;
    json_t *has_served;
    json_object_foreach (injector->threads, id, has_served)
        if (json_is_false(has_served))
            any |= supervisor_park(supervisor, (pid_t)strtol(id, NULL, 10));
    return any;
}

void injector_park_timers(struct injector *injector)
{
    if (!injector->background)
        return;
    injector->has_parked = true;
    for (int round = 0; round < PARKING_ROUNDS; round++) {
        world_settle(injector->world);
        if (!ask_timers_to_park(injector) && round)
            return;
    }
    world_settle(injector->world);
}

void injector_unpark_timers(struct injector *injector)
{
    if (injector->has_parked)
        supervisor_unpark(loop_supervisor(injector->world->loop));
    injector->has_parked = false;
}

void injector_arm(struct injector *injector, const struct program *program,
                  struct fault_point point)
{
    path_release(&injector->cursor.trace);
    buffer_release(&injector->cursor.cut);
    injector->cursor = (struct cursor){.point = point, .tree = program->tree};
    /* Threads that exist before the request, such as a reaper of old claims, keep running during
     * the hold. Threads that the request starts, such as its heartbeat, are held with it. */
    if (point.fault == FAULT_HOLD && has_one_instance(injector) && !point.doer)
        process_tree_note_bystanders(program->tree);
}

void injector_disarm(struct injector *injector)
{
    injector_unpark_timers(injector);
    injector->cursor.tree = NULL;
    injector->cursor.awaits_reply = false;
}

void injector_keep_busiest(struct injector *injector)
{
    struct path *trace = &injector->cursor.trace;
    size_t counts[MOST_TAKERS] = {0}, busiest = 0, kept = 0;
    path_foreach (step, trace)
        busiest = ++counts[step->taker] > counts[busiest] ? step->taker : busiest;
    for (size_t i = 0; i < trace->count; i++)
        if (trace->steps[i].taker == busiest)
            trace->steps[kept++] = trace->steps[i];
    trace->count = kept;
}

void injector_let_go(struct injector *injector, struct hold *hold)
{
    list_foreach (struct hold, known, &injector->holds) {
        if (known == hold) { /* and did not end with its world */
            list_remove(&injector->holds, hold);
            hold->tree->is_slow = false;
            process_tree_release(hold->tree);
            free(hold);
            return;
        }
    }
}

bool injector_blocks(const struct injector *injector, const struct program *instance)
{
    bool is_slow = instance->tree && instance->tree->is_slow && !has_one_instance(injector);
    return is_slow || is_held(injector, instance->tree, -1) ||
           (instance->tree && leash_on(injector, instance->tree));
}
