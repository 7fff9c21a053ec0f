#include "harness/faults/saboteur.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/faults/path.h"
#include "harness/supervisor/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTEST_MARK = 7, PARKING_ROUNDS = 4 };

/* The rest of a write is cut too, and this keeps the pieces few. */
enum { SHORTEST_CUT = 16 };

struct hold {
    const json_t *step;
    struct family *family;
    pid_t thread; /* or one of the two below */
    ino_t socket; /* whose bytes are delayed, or 0 */
};

enum {
    EVERY_THREAD = 0, /* as a long pause would hold them */
    NO_THREAD = -2,   /* only the call is delayed, as a slow store would */
};

void saboteur_init(struct saboteur *saboteur, struct world *world)
{
    *saboteur = (struct saboteur){.world = world,
                                  .old_marks = json_object(),
                                  .threads = json_object(),
                                  .timed_families = json_object()};
}

void saboteur_release(struct saboteur *saboteur)
{
    saboteur_set_marks(saboteur, NULL, NULL);
    json_decref(saboteur->old_marks);
    json_decref(saboteur->threads);
    json_decref(saboteur->timed_families);
    json_decref(saboteur->last_written);
    json_decref(saboteur->trace);
    json_decref(saboteur->landed);
    json_decref(saboteur->lost_call);
    list_release(&saboteur->holds, free);
    *saboteur = (struct saboteur){0};
}

void saboteur_set_marks(struct saboteur *saboteur, const char *key, const char *marker)
{
    const char *marks[MARKS] = {key, marker};
    for (size_t i = 0; i < MARKS; i++) {
        if (saboteur->marks[i])
            json_object_set_new_nocheck(saboteur->old_marks, saboteur->marks[i], json_true());
        free(saboteur->marks[i]);
        bool telling = marks[i] && strlen(marks[i]) >= SHORTEST_MARK;
        saboteur->marks[i] = telling ? text_copy(marks[i]) : NULL;
    }
}

/* What a step shows of whose it is. */
struct signs {
    bool marked; /* it is an answer, or carries one of the latest request's marks */
    bool serves; /* and is surely done for a request */
};

/* A timer that shares a page with a request's row writes its mark again, so only the first counts.
 */
static struct signs read_signs(struct saboteur *saboteur, const struct step *step)
{
    struct signs signs = {step->kind == STEP_ANSWER, step->kind == STEP_ANSWER};
    for (size_t i = 0; i < MARKS; i++) {
        const char *mark = saboteur->marks[i];
        if (!mark || !memmem(step->payload, step->payload_size, mark, strlen(mark)))
            continue;
        signs.marked = true;
        signs.serves |= step->kind == STEP_SEND || !json_object_get(saboteur->old_marks, mark);
        json_object_set_new_nocheck(saboteur->old_marks, mark, json_true());
    }
    return signs;
}

/*
 * A timer's thread is one that took steps before the request came, and has never served one. Only
 * those of its steps are passed over that also recur in an idle spell.
 */
static bool is_background(const struct saboteur *saboteur, const char *thread, const json_t *step)
{
    char *signature = step_signature(step);
    bool recurs = member_flag(saboteur->background, signature);
    free(signature);
    return recurs && json_is_false(json_object_get(saboteur->threads, thread));
}

static enum step_fate land(struct saboteur *saboteur, json_t *step, enum step_fate fate)
{
    saboteur->landed = json_incref(step);
    saboteur_disarm(saboteur);
    return fate;
}

static bool has_one_instance(const struct saboteur *saboteur)
{
    return member_integer(saboteur->world->server, "instances") == 1;
}

static enum step_fate hold(struct saboteur *saboteur, struct family *family,
                           const struct step *step, json_t *seen)
{
    struct hold *hold = allocate(sizeof *hold);
    bool delays = saboteur->aim.fault == FAULT_HOLD && !saboteur->aim.stops_thread &&
                  step->kind == STEP_SEND && member_flag(saboteur->slow_stores, step->object);
    pid_t thread = delays ? NO_THREAD : has_one_instance(saboteur) ? step->thread : EVERY_THREAD;
    *hold = (struct hold){seen, family, thread, delays ? step->socket : 0};
    list_append(&saboteur->holds, hold);
    return land(saboteur, seen, delays ? STEP_IS_DELAYED : STEP_IS_HELD);
}

static enum step_fate lose_reply(void *context, struct family *family, const struct step *step)
{
    struct saboteur *saboteur = context;
    if (!saboteur->lost_call || step->kind != STEP_ANSWER ||
        step->caller_port != saboteur->lost_port)
        return STEP_GOES;
    family->watcher = NULL;
    return land(saboteur, saboteur->lost_call, STEP_FAILS);
}

/* The service is ours too, so its reply is cut off at its end, once it has done the work. */
static enum step_fate await_reply(struct saboteur *saboteur, const struct step *step, json_t *seen)
{
    saboteur->target = NULL;
    saboteur->lost_call = json_incref(seen);
    saboteur->lost_port = step->caller_port;
    list_foreach (struct member, service, &saboteur->world->services) {
        if (text_is(service->family->name, step->object)) {
            service->family->watcher = lose_reply;
            service->family->context = saboteur;
        }
    }
    return STEP_GOES;
}

static bool is_aimed_at(struct saboteur *saboteur, const struct step *step, const json_t *seen)
{
    const struct aim *aim = &saboteur->aim;
    if (!aim->path)
        return step->kind != STEP_ANSWER && step_kind_errno(step->kind);
    size_t before = saboteur->passed;
    bool had_strayed = saboteur->has_strayed;
    saboteur->passed = path_advance(aim->path, before, seen, aim->loosely);
    saboteur->has_strayed = saboteur->passed == before &&
                            (had_strayed || (step->kind != STEP_LOCK && step->kind != STEP_UNLOCK));
    if (saboteur->passed <= aim->index)
        return false;
    saboteur->may_have_overshot |= had_strayed && before <= aim->index &&
                                   saboteur->passed > aim->index + 1 &&
                                   !path_may_leave_out(aim->path, aim->index);
    /* If the step was left out, the next will do for a hold, but cannot fail in its stead. */
    return aim->fault < FAULT_FAIL ||
           step->kind == step_kind_of(json_array_get(aim->path, aim->index));
}

static enum step_fate follow(struct saboteur *saboteur, struct family *family,
                             const struct step *step, json_t *seen)
{
    /* Counting is slow, and a store writes hundreds of pages with no other step between. */
    if (step->kind != STEP_WRITE ||
        !json_equal(json_object_get(seen, "object"), saboteur->last_written))
        saboteur->locks = process_count_locks(step->process);
    json_decref(saboteur->last_written);
    saboteur->last_written =
        step->kind == STEP_WRITE ? json_incref(json_object_get(seen, "object")) : NULL;
    json_object_set_new(seen, "locks", json_integer(saboteur->locks));
    if (saboteur->aim.fault == FAULT_TRACE) {
        json_object_set_new(seen, "thread", json_integer(step->thread));
        if (json_array_size(saboteur->trace) < LONGEST_TRACE)
            json_array_append(saboteur->trace, seen);
        return STEP_GOES;
    }
    if (!is_aimed_at(saboteur, step, seen))
        return STEP_GOES;
    json_object_set_new(seen, "process", json_integer(step->process));
    if (saboteur->aim.fault == FAULT_FAIL)
        return land(saboteur, seen, STEP_FAILS);
    if (saboteur->aim.fault != FAULT_LOSE)
        return hold(saboteur, family, step, seen);
    return step->kind == STEP_SEND ? await_reply(saboteur, step, seen)
                                   : land(saboteur, seen, STEP_SEEMS_FAILED);
}

static bool is_held(const struct saboteur *saboteur, const struct family *family, pid_t thread)
{
    list_foreach (struct hold, hold, &saboteur->holds)
        if (hold->family == family && (hold->thread == EVERY_THREAD || hold->thread == thread))
            return true;
    return false;
}

static void note_contact(struct saboteur *saboteur, const struct step *step, bool marked)
{
    bool calls = step->kind == STEP_CONNECT || step->kind == STEP_SEND;
    if (!saboteur->contacts || !(calls || (marked && step->kind == STEP_WRITE)))
        return;
    json_t *seen = step_to_json(step, saboteur->world->dir);
    const char *object = member_text(seen, "object");
    json_object_set_new(seen, "marked", json_boolean(marked));
    if (marked || !json_object_get(saboteur->contacts, object))
        json_object_set(saboteur->contacts, object, seen);
    json_decref(seen);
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

bool saboteur_knows_timers(const struct saboteur *saboteur, const struct family *family)
{
    if (!json_object_size(saboteur->background) || !family)
        return true;
    size_t i;
    json_t *thread;
    json_array_foreach (json_object_get(saboteur->timed_families, id_of(family->leader).text), i,
                        thread)
        if (json_is_false(json_object_get(saboteur->threads, json_string_value(thread))))
            return true;
    return false;
}

static void note_thread(struct saboteur *saboteur, const struct family *family, const char *thread,
                        bool serves)
{
    bool is_new = family != saboteur->target && !json_object_get(saboteur->threads, thread);
    if (serves || is_new)
        json_object_set_new(saboteur->threads, thread, json_boolean(serves));
    if (serves || !is_new)
        return;
    struct id leader = id_of(family->leader);
    if (!json_object_get(saboteur->timed_families, leader.text))
        json_object_set_new(saboteur->timed_families, leader.text, json_array());
    json_array_append_new(json_object_get(saboteur->timed_families, leader.text),
                          json_string(thread));
}

static enum step_fate watch(void *context, struct family *family, const struct step *step)
{
    struct saboteur *saboteur = context;
    if (is_held(saboteur, family, step->thread))
        return STEP_IS_HELD;
    if (!step_kind_is_on_file(step->kind) && text_is(saboteur->outage, step->object)) {
        saboteur->outage_hits++;
        return STEP_FAILS;
    }
    if (saboteur->cuts_writes && step->kind == STEP_WRITE && step->payload_size >= SHORTEST_CUT) {
        saboteur->cut_writes++;
        return STEP_IS_CUT_SHORT;
    }
    struct id id = id_of(step->thread);
    const char *thread = id.text;
    struct signs signs = read_signs(saboteur, step);
    note_contact(saboteur, step, signs.marked);
    if (json_object_size(saboteur->background))
        note_thread(saboteur, family, thread, signs.serves);
    if (family != saboteur->target || step->kind == STEP_CONNECT)
        return STEP_GOES;

    json_t *seen = step_to_json(step, saboteur->world->dir);
    json_object_set_new(seen, "marked", json_boolean(signs.marked));
    json_object_set_new(seen, "serves", json_boolean(signs.serves));
    enum step_fate fate =
        is_background(saboteur, thread, seen) ? STEP_GOES : follow(saboteur, family, step, seen);
    json_decref(seen);
    return fate;
}

static bool has_hold_on(const struct saboteur *saboteur, const struct family *family)
{
    list_foreach (struct hold, hold, &saboteur->holds)
        if (hold->family == family)
            return true;
    return false;
}

static bool attends(const void *context, const struct family *family)
{
    const struct saboteur *saboteur = context;
    return family == saboteur->target || has_hold_on(saboteur, family) || saboteur->lost_call ||
           saboteur->outage || saboteur->cuts_writes || saboteur->contacts ||
           json_object_size(saboteur->background);
}

static bool keeps_delay(const void *context, ino_t socket)
{
    const struct saboteur *saboteur = context;
    list_foreach (struct hold, hold, &saboteur->holds)
        if (hold->socket == socket)
            return true;
    return false;
}

void saboteur_watch(struct saboteur *saboteur, struct family *family)
{
    if (family && !family->dying) {
        family->watcher = watch;
        family->attends = attends;
        family->keeps_delay = keeps_delay;
        family->context = saboteur;
    }
}

/* Asks each that is not parked yet, and says whether there were any. */
static bool ask_timers_to_park(struct saboteur *saboteur)
{
    struct supervisor *supervisor = loop_supervisor(saboteur->world->loop);
    bool any = false;
    const char *id;
    json_t *has_served;
    json_object_foreach (saboteur->threads, id, has_served)
        if (json_is_false(has_served))
            any |= supervisor_park(supervisor, (pid_t)strtol(id, NULL, 10));
    return any;
}

void saboteur_park_timers(struct saboteur *saboteur)
{
    if (!json_object_size(saboteur->background))
        return;
    saboteur->has_parked = true;
    for (int round = 0; round < PARKING_ROUNDS; round++) {
        world_settle(saboteur->world);
        if (!ask_timers_to_park(saboteur) && round)
            return;
    }
    world_settle(saboteur->world);
}

void saboteur_unpark_timers(struct saboteur *saboteur)
{
    if (saboteur->has_parked)
        supervisor_unpark(loop_supervisor(saboteur->world->loop));
    saboteur->has_parked = false;
}

void saboteur_arm(struct saboteur *saboteur, const struct member *instance, struct aim aim)
{
    json_decref(saboteur->lost_call);
    saboteur->lost_call = NULL;
    json_decref(saboteur->trace);
    json_decref(saboteur->landed);
    saboteur->trace = json_array();
    saboteur->landed = NULL;
    saboteur->aim = aim;
    saboteur->target = instance->family;
    saboteur->passed = 0;
    saboteur->has_strayed = saboteur->may_have_overshot = false;
    /* Its reaper must go on beside a held request. A heartbeat that the request starts need not. */
    if (aim.fault == FAULT_HOLD && has_one_instance(saboteur))
        family_note_bystanders(instance->family);
    json_decref(saboteur->last_written);
    saboteur->last_written = NULL;
}

void saboteur_disarm(struct saboteur *saboteur)
{
    saboteur_unpark_timers(saboteur);
    saboteur->target = NULL;
    json_decref(saboteur->lost_call);
    saboteur->lost_call = NULL;
}

void saboteur_let_go(struct saboteur *saboteur, const json_t *step)
{
    list_foreach (struct hold, hold, &saboteur->holds) {
        if (hold->step == step) {
            list_remove(&saboteur->holds, hold);
            family_release(hold->family);
            free(hold);
            return;
        }
    }
}

bool saboteur_blocks(const struct saboteur *saboteur, const struct member *instance)
{
    return is_held(saboteur, instance->family, -1);
}
