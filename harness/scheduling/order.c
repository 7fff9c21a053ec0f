/* The order of work: which scenario a free job runner turns to next. */
#include "harness/scheduling/agenda.h"

#include "harness/base/json.h"
#include "harness/scheduling/catches.h"

#include <stdlib.h>

/* Estimates are rough, so a long scenario starts as if it would take this many times as long. */
enum { LENGTH_MARGIN = 2 };

/* What it costs to spend a world early: those of the scenario itself, and those that follow it. */
enum { BOOTS_FOR_A_WORLD = 5 };

static bool is_search(const struct entry *entry)
{
    return script_exploring_action(&entry->script);
}

static struct entry *prerequisite_at(const struct entry *entry, size_t index)
{
    const json_t *id = json_array_get(json_object_get(entry->script.scenario, "after"), index);
    return write_find_entry(entry->write, json_string_value(id));
}

static size_t count_prerequisites(const struct entry *entry)
{
    return json_array_size(json_object_get(entry->script.scenario, "after"));
}

/* What leaves a world without its instances goes last, so that fewer have to be started again. */
static enum rank usual_rank(const struct scheduler *scheduler, const struct entry *entry)
{
    if (is_search(entry))
        return RANK_SEARCH;
    if (member_is(entry->script.scenario, "group", "core") || entry_is_control(entry))
        return RANK_CORE;
    return script_spends_world(&entry->script) && !scheduler->options.budget_ms ? RANK_SPENDS_WORLD
                                                                                : RANK_OTHER;
}

static void put_first(struct entry *entry)
{
    if (!entry || entry->rank == RANK_FIRST)
        return;
    entry->rank = RANK_FIRST;
    put_first(write_find_entry(entry->write, "control"));
    for (size_t i = 0; i < count_prerequisites(entry); i++)
        put_first(prerequisite_at(entry, i));
}

static bool is_asked_first(const struct scheduler *scheduler, const struct entry *entry)
{
    size_t index;
    const json_t *each;
    json_array_foreach (scheduler->options.first, index, each)
        if (member_is(each, "id", entry->id) &&
            (!entry->write->name || member_is(each, "write", entry->write->name)))
            return true;
    return false;
}

/*
 * A search keeps every job runner busy for long, and mostly fails along with a script that shows
 * the same fault at once. So it goes first only if no script does, and never ahead of a budget.
 */
static void put_asked_first(const struct scheduler *scheduler)
{
    bool has_script = false;
    list_foreach (struct entry, entry, &scheduler->entries) {
        if (!is_search(entry) && is_asked_first(scheduler, entry)) {
            put_first(entry);
            has_script = true;
        }
    }
    list_foreach (struct entry, entry, &scheduler->entries)
        if (!has_script && !scheduler->options.budget_ms && is_asked_first(scheduler, entry))
            put_first(entry);
}

/* The less, the sooner under a budget. The user wrote their own for this very server. */
static double cost_of_a_catch(const struct entry *entry)
{
    if (member_is(entry->script.scenario, "group", "own"))
        return -1;
    return (double)entry->estimate_ms / catches_count(entry->id);
}

static int compare_entries(const void *one_item, const void *other_item)
{
    const struct entry *one = *(struct entry *const *)one_item;
    const struct entry *other = *(struct entry *const *)other_item;
    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    if (one->cost != other->cost)
        return one->cost < other->cost ? -1 : 1;
    return (one->position > other->position) - (one->position < other->position);
}

static void sort_entries(struct list *entries)
{
    if (entries->count)
        qsort(entries->items, entries->count, sizeof *entries->items, compare_entries);
}

void order_begin(struct scheduler *scheduler)
{
    list_foreach (struct entry, entry, &scheduler->entries) {
        entry->position = entry_at;
        /* Only a budget or several worlds are a reason to leave the order that was given. */
        bool may_move = scheduler->options.budget_ms || scheduler->options.worlds > 1;
        entry->rank = may_move || is_search(entry) ? usual_rank(scheduler, entry) : RANK_OTHER;
        list_append(&scheduler->queue, entry);
    }
    put_asked_first(scheduler);
    sort_entries(&scheduler->queue);
}

void order_revise(struct scheduler *scheduler, const struct write *write)
{
    list_foreach (struct entry, entry, &write->entries) {
        if (entry->rank == RANK_OTHER && scheduler->options.budget_ms)
            entry->cost = cost_of_a_catch(entry);
        if (entry->rank == RANK_SPENDS_WORLD && scheduler->writes.count == 1)
            entry->cost = -(double)entry->estimate_ms;
    }
    sort_entries(&scheduler->queue);
}

/* Whether it, or what it waits for, would be cut off by the budget if it started now. */
static bool is_passed_over(const struct entry *entry, int64_t room_ms)
{
    if (!entry || entry->has_begun || room_ms == INT64_MAX)
        return false;
    for (size_t i = 0; i < count_prerequisites(entry); i++)
        if (is_passed_over(prerequisite_at(entry, i), room_ms))
            return true;
    return entry->estimate_ms > room_ms;
}

/*
 * The longest scenario to come, if it would otherwise run on alone at the end. There is none if a
 * budget is too short for them all, since the most telling must then have the time, nor if a
 * search will keep the other job runners busy beside it.
 */
static struct entry *find_pressing(const struct scheduler *scheduler, int64_t room_ms)
{
    int64_t worlds = scheduler_allows_many_worlds(scheduler) ? scheduler->options.worlds : 1;
    if (worlds < 2)
        return NULL;
    struct entry *longest = NULL;
    int64_t total_ms = 0;
    list_foreach (struct entry, entry, &scheduler->queue) {
        if (is_search(entry) && !entry->result)
            return NULL;
        if (entry->has_begun)
            continue;
        total_ms += entry->estimate_ms;
        bool is_worth_boots = entry->rank != RANK_SPENDS_WORLD ||
                              entry->estimate_ms > BOOTS_FOR_A_WORLD * entry->write->facts.boot_ms;
        if (is_worth_boots && (!longest || entry->estimate_ms > longest->estimate_ms))
            longest = entry;
    }
    bool all_fit = longest && total_ms / worlds <= room_ms && !is_passed_over(longest, room_ms);
    return all_fit && LENGTH_MARGIN * longest->estimate_ms > total_ms / worlds ? longest : NULL;
}

/* Offers `find_job` each of the entries in turn, and empties the list. */
static json_t *take_job_among(struct scheduler *scheduler, struct list *entries,
                              job_finder *find_job)
{
    json_t *job = NULL;
    for (size_t i = 0; !job && i < entries->count; i++)
        job = find_job(scheduler, entries->items[i]);
    list_release(entries, NULL);
    return job;
}

/* Sets `is_waiting` if a scenario that fits cannot start yet. */
static json_t *take_scripted(struct scheduler *scheduler, int64_t room_ms, job_finder *find_job,
                             bool *is_waiting)
{
    bool is_past_core = false;
    list_foreach (struct entry, entry, &scheduler->queue) {
        /* One that went first resumes at the end, since each return to it needs a fresh world. */
        if (entry->exploration && !entry->result && time_is_up_for_search(scheduler, entry))
            entry->rank = RANK_SEARCH;
        if (entry->result || entry->rank == RANK_SEARCH || is_passed_over(entry, room_ms))
            continue;
        json_t *job = NULL;
        if (entry->rank == RANK_OTHER && !is_past_core) {
            /* A long one would keep its job runner from a Core scenario that is soon to start. */
            struct entry *pressing = *is_waiting ? NULL : find_pressing(scheduler, room_ms);
            job = pressing ? find_job(scheduler, pressing) : NULL;
            is_past_core = true;
        }
        job = job || entry->result ? job : find_job(scheduler, entry);
        if (job)
            return job;
        *is_waiting |= !entry->has_begun;
    }
    return NULL;
}

/*
 * Under a budget, the searches of several writes first play what a verdict needs, one after
 * another. Then the one that has had the least time goes on.
 */
static json_t *take_search(struct scheduler *scheduler, int64_t room_ms, job_finder *find_job,
                           bool *is_waiting)
{
    struct list searches = {0};
    list_foreach (struct entry, entry, &scheduler->queue) {
        if (entry->result || entry->rank != RANK_SEARCH || is_passed_over(entry, room_ms))
            continue;
        if (scheduler->options.budget_ms && entry->exploration &&
            exploration_has_least(entry->exploration))
            entry->cost = (double)exploration_spent_ms(entry->exploration);
        list_append(&searches, entry);
    }
    *is_waiting = searches.count;
    sort_entries(&searches);
    return take_job_among(scheduler, &searches, find_job);
}

static int compare_estimates(const void *one_item, const void *other_item)
{
    const struct entry *one = *(struct entry *const *)one_item;
    const struct entry *other = *(struct entry *const *)other_item;
    if (one->estimate_ms != other->estimate_ms)
        return one->estimate_ms < other->estimate_ms ? -1 : 1;
    return compare_entries(one_item, other_item);
}

/* An estimate may be too high, and a part may find a fault. The shortest has the best chance. */
static json_t *take_passed_over(struct scheduler *scheduler, job_finder *find_job)
{
    struct list rest = {0};
    list_foreach (struct entry, entry, &scheduler->queue)
        if (!entry->has_begun)
            list_append(&rest, entry);
    if (rest.count)
        qsort(rest.items, rest.count, sizeof *rest.items, compare_estimates);
    return take_job_among(scheduler, &rest, find_job);
}

/* A search follows the scripts, since it can occupy every job runner and wants fresh worlds. */
json_t *order_take_job(struct scheduler *scheduler, job_finder *find_job)
{
    int64_t room_ms = time_room_ms(scheduler);
    bool is_waiting = false;
    json_t *job = take_scripted(scheduler, room_ms, find_job, &is_waiting);
    if (!job && !is_waiting)
        job = take_search(scheduler, room_ms, find_job, &is_waiting);
    return job || is_waiting ? job : take_passed_over(scheduler, find_job);
}
