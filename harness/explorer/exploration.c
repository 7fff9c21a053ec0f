#include "harness/explorer/exploration.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/explorer/batch.h"
#include "harness/explorer/extent.h"
#include "harness/explorer/witness.h"
#include "harness/judge/verdict.h"
#include "harness/search/search.h"

#include <stdlib.h>

enum {
    BATCH_MS = 200, /* long enough to be worth a message, short enough to share out a wave */
    LARGEST_BATCH = 32,
    MOST_DOUBTS = 3, /* each may have cost a whole `timeout` */
    LEAST_LEVELS = LEVELS_PER_FAULT + 1,
};

/* A batch that has been handed out. */
struct delivery {
    int64_t serial;
    struct list plans; /* borrowed from the search */
    bool is_back;
    json_t *reports;
};

struct exploration {
    struct exploration_options options;
    struct search *searches[SEARCHES];
    int present;
    struct list deliveries; /* oldest first */
    int64_t serial;
    int64_t spent_ms;
    bool has_stopped;

    struct explored explored;
    struct outcome outcome;
    json_t *marks;
    json_t *proof;
    int doubts;
    struct remark unfollowed; /* why the first such schedule was not */
    bool has_tried_hold, has_followed_hold;
};

static struct reach reach_of(const struct exploration *exploration, int search)
{
    bool is_exhaustive = search == SEARCH_EXHAUSTIVE;
    return (struct reach){levels_up_to(exploration->options.faults - is_exhaustive), is_exhaustive};
}

struct exploration *exploration_new(struct exploration_options options)
{
    struct exploration *exploration = allocate(sizeof *exploration);
    *exploration = (struct exploration){.options = options, .marks = json_array()};
    for (int search = 0; search < (options.is_thorough ? SEARCHES : 1); search++)
        exploration->searches[search] = search_new(
            (struct search_options){reach_of(exploration, search), options.shard, options.shards});
    return exploration;
}

static void delivery_free(void *item)
{
    struct delivery *delivery = item;
    list_release(&delivery->plans, NULL);
    json_decref(delivery->reports);
    free(delivery);
}

void exploration_free(struct exploration *exploration)
{
    if (!exploration)
        return;
    for (int search = 0; search < SEARCHES; search++)
        search_free(exploration->searches[search]);
    list_release(&exploration->deliveries, delivery_free);
    json_decref(exploration->marks);
    json_decref(exploration->proof);
    json_decref(exploration->outcome.findings);
    free(exploration);
}

/* A fault costs the search at every step about as much as two cost the usual one. */
static int choose_search(const struct exploration *exploration)
{
    struct search *reduced = exploration->searches[SEARCH_REDUCED];
    struct search *exhaustive = exploration->searches[SEARCH_EXHAUSTIVE];
    if (!exhaustive || search_is_over(exhaustive))
        return SEARCH_REDUCED;
    bool is_due = search_levels_done(reduced) >= levels_up_to(2) &&
                  search_levels_done(exhaustive) / LEVELS_PER_FAULT + 2 <=
                      search_levels_done(reduced) / LEVELS_PER_FAULT;
    return is_due || search_is_over(reduced) ? SEARCH_EXHAUSTIVE : SEARCH_REDUCED;
}

static size_t batch_size(const struct exploration *exploration, size_t ready, int worlds)
{
    size_t size = (size_t)(BATCH_MS * exploration->serial / (exploration->spent_ms + BATCH_MS));
    size_t share = ready / (2 * (size_t)worlds);
    size = size < share ? size : share;
    return size < 1 ? 1 : size < LARGEST_BATCH ? size : LARGEST_BATCH;
}

json_t *exploration_take_batch(struct exploration *exploration, int worlds)
{
    if (!exploration->deliveries.count)
        exploration->present = choose_search(exploration);
    struct search *search = exploration->searches[exploration->present];
    size_t ready = exploration->has_stopped ? 0 : search_count_ready(search);
    if (!ready)
        return NULL;
    struct delivery *delivery = allocate(sizeof *delivery);
    delivery->serial = exploration->serial;
    list_append(&exploration->deliveries, delivery);
    json_t *plans = json_array();
    for (size_t left = batch_size(exploration, ready, worlds); left; left--) {
        const struct plan *plan = search_take(search);
        list_append(&delivery->plans, (void *)plan);
        json_array_append_new(plans, plan_to_json(plan));
        exploration->serial++;
    }
    struct reach reach = reach_of(exploration, exploration->present);
    struct batch batch = {delivery->serial, reach.levels, reach.is_exhaustive, plans,
                          exploration->marks};
    json_t *message = record_write(batch_fields, &batch);
    json_decref(plans);
    return message;
}

static void take_findings(struct exploration *exploration, const struct plan *plan,
                          const struct plan_report *report)
{
    if (!report->findings || witness_is_known(exploration->marks, report->mark))
        return;
    json_array_append_new(exploration->marks, json_deep_copy(report->mark));
    size_t i;
    const json_t *finding;
    int faults =
        level_of(plan_cost(plan)) / LEVELS_PER_FAULT + (exploration->present == SEARCH_EXHAUSTIVE);
    json_array_foreach (report->findings, i, finding) {
        json_t *copy = json_deep_copy(finding);
        if (exploration->options.is_thorough)
            json_object_set_new(copy, "faults", json_integer(faults ? faults : 1));
        outcome_add_finding(&exploration->outcome, copy);
    }
    exploration->has_stopped |= exploration->options.fails_fast;
}

static void take_doubt(struct exploration *exploration, const struct remark *doubt)
{
    remark_add(&exploration->outcome.remark, doubt);
    exploration->has_stopped |= ++exploration->doubts >= MOST_DOUBTS;
}

static bool has_hold(const struct plan *plan)
{
    return plan_kinds(plan) & (1U << DEVIATION_SWITCH | 1U << DEVIATION_FREEZE);
}

static void take_report(struct exploration *exploration, const struct plan *plan,
                        const json_t *message)
{
    struct search *search = exploration->searches[exploration->present];
    struct extent *extent = &exploration->explored.extents[exploration->present];
    struct plan_report report = {0};
    record_read(plan_report_fields, message, &report);
    bool was_followed = report.branches || report.mark;
    struct tally_of_level *tally = &extent->levels[level_of(plan_cost(plan))];
    bool counts = was_followed && search_owns(search, plan);
    tally->followed += counts;
    /* Counted in every shard, since each loses its own share beyond it. */
    tally->unfollowed += !was_followed;
    exploration->outcome.landed += counts && plan->count;
    exploration->has_tried_hold |= has_hold(plan);
    exploration->has_followed_hold |= has_hold(plan) && was_followed;
    struct remark why = remark_from_json(report.remark);
    if (!message)
        remark_set(&why, CODE_HANG, NULL, "some schedules were not played after the subject hung");
    if (report.is_doubt || !message)
        take_doubt(exploration, &why);
    else
        remark_add(&exploration->unfollowed, &why);
    take_findings(exploration, plan, &report);
    if (report.proof)
        exploration->proof = json_deep_copy(report.proof);

    struct branches branches = {0};
    branches_add_json(&branches, report.branches);
    search_finish(search, &branches);
    branches_release(&branches);
    extent->levels_done = search_levels_done(search);
}

void exploration_finish_batch(struct exploration *exploration, const json_t *batch,
                              const json_t *reports, const struct remark *failure, int64_t ms)
{
    struct batch sent = {0};
    record_read(batch_fields, batch, &sent);
    exploration->spent_ms += ms;
    if (failure->code)
        take_doubt(exploration, failure);
    list_foreach (struct delivery, delivery, &exploration->deliveries) {
        if (delivery->serial == sent.serial) {
            delivery->is_back = true;
            delivery->reports = json_incref((json_t *)reports);
        }
    }
    while (exploration->deliveries.count) {
        struct delivery *oldest = exploration->deliveries.items[0];
        if (!oldest->is_back)
            break;
        list_foreach (const struct plan, plan, &oldest->plans)
            take_report(exploration, plan, json_array_get(oldest->reports, plan_at));
        list_remove(&exploration->deliveries, oldest);
        delivery_free(oldest);
    }
}

static bool has_reached_bound(const struct exploration *exploration)
{
    for (int search = 0; search < SEARCHES; search++)
        if (exploration->searches[search] && !search_is_over(exploration->searches[search]))
            return false;
    return true;
}

void exploration_stop(struct exploration *exploration)
{
    exploration->has_stopped = true;
}

bool exploration_has_least(const struct exploration *exploration)
{
    return exploration->explored.extents[SEARCH_REDUCED].levels_done >= LEAST_LEVELS;
}

bool exploration_is_over(struct exploration *exploration)
{
    return !exploration->deliveries.count &&
           (exploration->has_stopped || has_reached_bound(exploration));
}

int64_t exploration_spent_ms(const struct exploration *exploration)
{
    return exploration->spent_ms;
}

char *exploration_describe(const struct exploration *exploration)
{
    char *extent = explored_describe(&exploration->explored);
    size_t found = json_array_size(exploration->marks);
    char *text = found ? text_format("%s; %zu broke a rule", extent, found) : text_copy(extent);
    free(extent);
    return text;
}

/* A pass must rest on more than the schedules that happened to be easy to follow. */
static void weigh(struct exploration *exploration)
{
    struct outcome *outcome = &exploration->outcome;
    struct tally_of_level total = explored_total(&exploration->explored);
    outcome->counted = exploration->serial > 0; /* a shard may have few schedules of its own */
    struct remark why = exploration->unfollowed;
    if (!remark_is_doubt(&why))
        remark_set(&why, CODE_FAULT_MISSED, NULL, "%s", exploration->unfollowed.reason.text);
    if (total.unfollowed > total.followed ||
        (exploration->has_tried_hold && !exploration->has_followed_hold))
        remark_add(&outcome->remark, &why);
    remark_set(&why, CODE_BUDGET, NULL,
               "the budget ran out before every schedule with one fault had been played");
    if (!exploration_has_least(exploration) &&
        !(outcome->findings && exploration->options.fails_fast))
        remark_add(&outcome->remark, &why);
}

json_t *exploration_conclude(struct exploration *exploration, const json_t *scenario,
                             const struct remark *doubt)
{
    /* A level may also have been given up for its size. */
    for (int search = 0; search < SEARCHES && exploration->searches[search]; search++)
        exploration->explored.was_cut_short |= search_levels_done(exploration->searches[search]) <
                                               reach_of(exploration, search).levels;
    exploration->explored.was_cut_short |= exploration->options.is_shallow;
    remark_add(&exploration->outcome.remark, doubt);
    weigh(exploration);
    json_t *result = outcome_conclude(&exploration->outcome, scenario);
    exploration->outcome = (struct outcome){0};
    explored_put(&exploration->explored, result);
    if (verdict_of(result) == VERDICT_PASS)
        json_object_set(result, "proof", exploration->proof);
    return result;
}
