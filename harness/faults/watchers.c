/* Decides what becomes of each step, by whose it is: an instance's, a worker's or a service's. */
#include "harness/faults/injecting.h"

#include "harness/drivers/http.h"

#include <string.h>

bool injector_sees_mark(const struct injector *injector, const struct step *step)
{
    return step_carries(step, injector->marks[0]) || step_carries(step, injector->marks[1]);
}

/* What a step shows of whose it is. */
struct signs {
    bool marked; /* it is an answer, or carries one of the latest request's marks */
    bool serves; /* and is surely done for a request */
};

/*
 * A timer that shares a page with a request's row writes its mark again, so only the first counts.
 */
static struct signs read_signs(struct injector *injector, const struct step *step)
{
    struct signs signs = {step->kind == STEP_ANSWER, step->kind == STEP_ANSWER};
    for (size_t i = 0; i < MARKS; i++) {
        const char *mark = injector->marks[i];
        if (!step_carries(step, mark))
            continue;
        signs.marked = true;
        signs.serves |= step->kind == STEP_SEND || !json_object_get(injector->old_marks, mark);
        json_object_set_new_nocheck(injector->old_marks, mark, json_true());
    }
    return signs;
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
    return injector_follow(injector, tree, step, &seen);
}

static enum step_fate pull_leash(struct injector *injector, struct process_tree *tree,
                                 const struct step *step, const struct path_step *seen,
                                 struct leash *leash)
{
    if (!leash || leash->hold || !leash_stops_at(leash, step, seen))
        return STEP_GOES;
    stacks_save_landing(injector, &leash->step);
    struct fault_point how = {.stops_thread = leash->stops_thread, .doer = seen->doer};
    return injector_hold(injector, tree, step, how, &leash->hold);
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
    if (injector_holds(injector, tree, step->thread))
        return STEP_IS_HELD;
    if (!step_kind_is_on_file(step->kind) && text_is(injector->outage, step->object)) {
        injector->hits++;
        return STEP_FAILS;
    }
    if (injector->cursor.cut.size && step->thread == injector->cursor.step.thread)
        see_whether_finished(&injector->cursor, step);
    /* If the write cannot be seen on its way, as under TLS, the first step for it must tell. */
    if (tree == injector->awaits_write && step->kind == STEP_ANSWER)
        return STEP_GOES;
    if (tree == injector->awaits_write)
        injector->awaits_write = NULL;
    struct signs signs = read_signs(injector, step);
    note_contact(injector, step, signs.marked);
    if (injector->background ||
        (injector->studies_threads && (injector->is_jumping || signs.serves)))
        timer_threads_note(injector, tree, step->thread, signs.serves, is_followed(injector, tree));
    if (!is_followed(injector, tree) || step->kind == STEP_CONNECT)
        return STEP_GOES;

    if (text_is(followed_doer(injector), THE_SERVER))
        return follow_job_in_server(injector, tree, step);
    struct path_step seen = step_record(step, injector->world->dir);
    seen.marked = signs.marked;
    seen.serves = signs.serves;
    /* Where a timer's steps are known, only those are passed over. */
    bool is_timers = timer_threads_include(injector, step->thread);
    if (is_timers && path_has_like(injector->background, &seen)) {
        injector->cursor.met_timer_lock |=
            tree == injector->cursor.tree && step_kind_is_on_lock(step->kind);
        return STEP_GOES;
    }
    is_timers &= !injector->background;
    enum step_fate fate =
        pull_leash(injector, tree, step, &seen, is_timers ? NULL : leash_on(injector, tree));
    bool is_aimed_at = tree == injector->cursor.tree && !injector->cursor.point.doer;
    return fate == STEP_GOES && is_aimed_at ? injector_follow(injector, tree, step, &seen) : fate;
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
    if (injector_holds(injector, tree, step->thread) || is_among(injector->gated, tree))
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
    return fate == STEP_GOES && is_aimed_at ? injector_follow(injector, tree, step, &seen) : fate;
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
        return injector_land(injector, &cursor->step, STEP_FAILS);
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
    if (role == IS_SERVER && step->kind == STEP_ANSWER &&
        !http_is_answer(injector->world->http, tree->port, step))
        return STEP_GOES; /* a handshake, say, which is no step of any request */
    enum step_fate fate = role == IS_SERVER   ? judge_instance_step(injector, tree, step)
                          : role == IS_WORKER ? judge_worker_step(injector, tree, step)
                                              : judge_service_step(injector, tree, step);
    injector->has_called_out |= program && step->foreign && tree != injector->asked;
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
           injector->contacts || injector->background || injector->studies_threads ||
           injector->tap || injector->world->store_left_behind;
}

static bool attends_service(const void *context, const struct process_tree *tree)
{
    const struct injector *injector = context;
    (void)tree;
    return injector->cursor.awaits_reply || injector->has_lag || injector->tap ||
           injector->world->store_left_behind;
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

static enum step_fate watch_client(void *context, struct process_tree *tree,
                                   const struct step *step)
{
    (void)tree;
    struct injector *injector = context;
    if (step->kind == STEP_SEND && injector_sees_mark(injector, step))
        injector->awaits_write = NULL;
    return STEP_GOES;
}

void injector_watch_client(struct injector *injector, struct process_tree *client,
                           const struct process_tree *instance)
{
    injector->awaits_write = client ? instance : NULL;
    if (client) {
        client->watcher = watch_client;
        client->context = injector;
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

bool injector_blocks(const struct injector *injector, const struct program *instance)
{
    bool is_slow =
        instance->tree && instance->tree->is_slow && injector->world->instances_wanted > 1;
    return is_slow || injector_holds(injector, instance->tree, -1) ||
           (instance->tree && leash_on(injector, instance->tree));
}
