#include "harness/scheduling/scheduler.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/kind.h"
#include "harness/input/scenario.h"
#include "harness/interpreter/preconditions.h"
#include "harness/interpreter/sweep.h"
#include "harness/judge/outcome.h"
#include "harness/judge/verdict.h"
#include "harness/scheduling/agenda.h"
#include "harness/scheduling/job.h"

#include <stdlib.h>

static const struct remark past_budget = {
    CODE_BUDGET, {"the budget ran out before it could start"}, ""};

/*
 * Each may cost a whole `timeout` and a start, and a subject that is stuck for good fails them all.
 */
enum { MOST_STUCK_JOBS = 3 };

static void add_write(struct scheduler *scheduler, const json_t *settings)
{
    struct write *write = allocate(sizeof *write);
    *write = (struct write){.name = member_text(settings, "write_name"),
                            .settings = settings,
                            .facts.quiet = scheduler->options.quiet};
    discovery_queue_init(&write->discovery_queue, settings);
    list_append(&scheduler->writes, write);
}

static void add_entry(struct scheduler *scheduler, struct write *write, const json_t *scenario)
{
    struct entry *entry = allocate(sizeof *entry);
    *entry = (struct entry){.id = member_text(scenario, "id"), .write = write};
    entry->script = scheduler->target->kind->play ? (struct script){.scenario = scenario}
                                                  : script_compile(write->settings, scenario);
    list_append(&scheduler->entries, entry);
    list_append(&write->entries, entry);
}

struct scheduler *scheduler_new(const struct target *target, const json_t *scenarios,
                                const struct scheduler_options *options)
{
    struct scheduler *scheduler = allocate(sizeof *scheduler);
    *scheduler = (struct scheduler){.target = target,
                                    .options = *options,
                                    .started_ms = monotonic_ms(),
                                    .decided = json_array()};
    for (size_t i = 0; target_write_at(target, i); i++)
        add_write(scheduler, target_write_at(target, i));
    size_t i;
    json_t *scenario;
    json_array_foreach (scenarios, i, scenario)
        list_foreach (struct write, write, &scheduler->writes)
            if (setting_is_set(write->settings, member_text(scenario, "only_with")))
                add_entry(scheduler, write, scenario);
    order_begin(scheduler);
    return scheduler;
}

void scheduler_free(struct scheduler *scheduler)
{
    list_foreach (struct entry, entry, &scheduler->entries) {
        script_release(&entry->script);
        exploration_free(entry->exploration);
    }
    list_foreach (struct write, write, &scheduler->writes) {
        list_release(&write->entries, NULL);
        facts_release(&write->facts);
    }
    list_release(&scheduler->queue, NULL);
    list_release(&scheduler->entries, free);
    list_release(&scheduler->writes, free);
    json_decref(scheduler->decided);
    json_decref(scheduler->problem);
    free(scheduler);
}

bool scheduler_allows_many_worlds(const struct scheduler *scheduler)
{
    list_foreach (const struct write, write, &scheduler->writes)
        if (!write->facts.has_started || write->facts.shares_store)
            return false;
    return true;
}

bool scheduler_found_quiet(const struct scheduler *scheduler)
{
    list_foreach (const struct write, write, &scheduler->writes)
        if (!write->facts.quiet)
            return false;
    return true;
}

static struct write *find_write(const struct scheduler *scheduler, const char *name)
{
    list_foreach (struct write, write, &scheduler->writes)
        if (!name || text_is(write->name, name))
            return write;
    return NULL;
}

static void decide(struct scheduler *scheduler, struct entry *entry, json_t *result)
{
    entry->has_begun = true;
    entry->result = result;
    json_object_set_new(result, "write", json_string(entry->write->name));
    json_array_append_new(scheduler->decided, result);
}

/* Decides a scenario without running it. */
static void declare(struct scheduler *scheduler, struct entry *entry, const struct remark *why)
{
    decide(scheduler, entry, outcome_declare(entry->script.scenario, why));
}

/*
 * Only what would fail every later scenario in the same way blocks them: keys that do not work at
 * all, or a claim that is never taken over. Effects can be counted whatever a replay says.
 */
static bool blocks(const struct entry *entry)
{
    enum verdict verdict = verdict_of(entry->result);
    if (verdict != VERDICT_FAIL)
        return verdict != VERDICT_PASS && verdict != VERDICT_SKIP;
    if (text_is(entry->id, "kill-takeover"))
        return result_breaks(entry->result, RULE_RECOVERS);
    if (text_is(entry->id, "reuse"))
        return result_breaks(entry->result, RULE_SUCCESS_APPLIED);
    return entry_is_control(entry) || result_breaks(entry->result, RULE_AT_MOST_ONCE) ||
           result_breaks(entry->result, RULE_AVAILABLE);
}

/* True once `id` no longer holds the scenario up, which it may have done by blocking it. */
static bool has_cleared(struct scheduler *scheduler, struct entry *entry, const char *id)
{
    const struct entry *earlier = write_find_entry(entry->write, id);
    if (!earlier || earlier == entry)
        return true;
    if (!earlier->result || !blocks(earlier))
        return earlier->result;
    struct remark why;
    if (verdict_of(earlier->result) == VERDICT_INCONCLUSIVE &&
        member_is(earlier->result, "code", code_name(CODE_BUDGET)))
        why = past_budget;
    else if (verdict_of(earlier->result) == VERDICT_BLOCKED)
        remark_set(&why, CODE_BLOCKED, NULL, "%s", member_text(earlier->result, "reason"));
    else
        remark_set(&why, CODE_BLOCKED, NULL, "%s did not pass", id);
    declare(scheduler, entry, &why);
    return false;
}

/* False, with the gravest obstacle, if no case can be played. */
static bool find_discoveries(const struct entry *entry, unsigned *wanted, struct remark *gravest)
{
    bool applies = false;
    gravest->code = CODE_NONE;
    list_foreach (struct script_case, script_case, &entry->script.cases) {
        struct remark obstacle;
        if (case_applies(entry->write->settings, &entry->write->facts, script_case, &obstacle)) {
            applies = true;
            *wanted |= case_discoveries(script_case);
        } else {
            remark_add(gravest, &obstacle);
        }
    }
    *wanted = discovery_queue_complete(&entry->write->discovery_queue, *wanted);
    return applies;
}

/* Fills in what all jobs have. A new object. */
static json_t *hand_out(struct scheduler *scheduler, const struct write *write, struct job job)
{
    json_t *facts = facts_to_json(&write->facts);
    job.write = write->name;
    job.seed = (int64_t)scheduler->options.seed;
    job.facts = facts;
    job.prove = scheduler->options.prove;
    job.fails_fast = scheduler->options.fails_fast;
    json_t *message = record_write(job_fields, &job);
    json_decref(facts);
    return message;
}

static json_t *start_discovery(struct scheduler *scheduler, struct write *write, unsigned wanted)
{
    enum discovery discovery = discovery_queue_start(&write->discovery_queue, wanted);
    if (discovery == DISCOVERIES)
        return NULL;
    return hand_out(scheduler, write,
                    (struct job){.name = discovery_name(discovery), .discovery = discovery});
}

static json_t *start_scenario(struct scheduler *scheduler, struct entry *entry)
{
    struct job job = {.name = entry->id, .scenario = entry->script.scenario};
    job.has_deadline =
        scheduler->options.budget_ms && !entry_is_control(entry) && !scheduler->target->kind->play;
    job.allowed_ms = job.has_deadline ? time_budget_left_ms(scheduler) : 0;
    entry->has_begun = true;
    return hand_out(scheduler, entry->write, job);
}

static bool has_other_work(const struct write *write)
{
    list_foreach (struct entry, entry, &write->entries)
        if (!entry->result && !script_exploring_action(&entry->script))
            return true;
    return false;
}

/* While other scenarios run, its share of the time is still growing, so it only pauses. */
static json_t *go_on_exploring(struct scheduler *scheduler, struct entry *entry)
{
    struct exploration *exploration = entry->exploration;
    bool must_wait = time_is_up_for_search(scheduler, entry);
    if (entry->write->given_up.code || (must_wait && !has_other_work(entry->write)))
        exploration_stop(exploration);
    if (exploration_is_over(exploration)) {
        const struct remark *doubt = entry->write->given_up.code
                                         ? &entry->write->given_up
                                         : &entry->write->facts.hidden_steps;
        json_t *result = exploration_conclude(exploration, entry->script.scenario, doubt);
        json_object_set_new(result, "seconds",
                            json_real((double)exploration_spent_ms(exploration) / 1000));
        decide(scheduler, entry, result);
        return NULL;
    }
    int worlds = scheduler->options.worlds ? scheduler->options.worlds : 1;
    json_t *batch = must_wait ? NULL : exploration_take_batch(exploration, worlds);
    struct job job = {.name = entry->id, .scenario = entry->script.scenario, .batch = batch};
    json_t *message = batch ? hand_out(scheduler, entry->write, job) : NULL;
    json_decref(batch);
    return message;
}

static json_t *start_exploration(struct scheduler *scheduler, struct entry *entry)
{
    struct exploration_options options = scheduler->options.exploration;
    int usual = (int)script_exploring_action(&entry->script)->number;
    options.faults = options.faults ? options.faults : usual;
    options.is_shallow = options.faults < usual;
    options.fails_fast |= scheduler->options.fails_fast;
    entry->has_begun = true;
    entry->exploration = exploration_new(options);
    return go_on_exploring(scheduler, entry);
}

/* The first `control` runs whatever the budget, so that a run shows whether the target works. */
static bool is_too_late(const struct scheduler *scheduler)
{
    return time_is_past_budget(scheduler) && json_array_size(scheduler->decided);
}

/*
 * Kinds other than servers need no discoveries, and a scenario of theirs runs whole or not at all.
 */
static json_t *start_play(struct scheduler *scheduler, struct entry *entry)
{
    const struct remark *failure = is_too_late(scheduler) ? &past_budget : &entry->write->given_up;
    if (!failure->code)
        return start_scenario(scheduler, entry);
    declare(scheduler, entry, failure);
    return NULL;
}

static void count_untried(const struct entry *entry)
{
    const struct write *write = entry->write;
    if (!script_exploring_action(&entry->script))
        json_object_set_new(
            entry->result, "untried",
            json_integer(sweep_count_trials(write->settings, &write->facts, &entry->script)));
}

/* For a scenario that has not begun. */
static json_t *advance(struct scheduler *scheduler, struct entry *entry)
{
    struct remark obstacle;
    unsigned wanted = 0;
    size_t i;
    json_t *id;
    if (!has_cleared(scheduler, entry, "control"))
        return NULL;
    if (scheduler->target->kind->play)
        return start_play(scheduler, entry);
    if (!find_discoveries(entry, &wanted, &obstacle)) {
        declare(scheduler, entry, &obstacle);
        return NULL;
    }
    json_array_foreach (json_object_get(entry->script.scenario, "after"), i, id)
        if (!has_cleared(scheduler, entry, json_string_value(id)))
            return NULL;
    const struct remark *failure = discovery_queue_failure(&entry->write->discovery_queue, wanted);
    failure = failure ? failure : &entry->write->given_up;
    bool is_waiting = wanted & ~entry->write->discovery_queue.finished;
    if (!failure->code && is_too_late(scheduler))
        failure = &past_budget;
    if (failure->code) {
        declare(scheduler, entry, failure);
        if (failure == &past_budget && !is_waiting)
            count_untried(entry);
        return NULL;
    }
    if (is_waiting)
        return start_discovery(scheduler, entry->write, wanted);
    return (script_exploring_action(&entry->script) ? start_exploration : start_scenario)(scheduler,
                                                                                          entry);
}

static json_t *find_job(struct scheduler *scheduler, struct entry *entry)
{
    if (entry->exploration)
        return go_on_exploring(scheduler, entry);
    return entry->has_begun ? NULL : advance(scheduler, entry);
}

/* Deciding one scenario without a job may clear the way for another, whose turn has gone by. */
json_t *scheduler_take_job(struct scheduler *scheduler)
{
    json_t *job = NULL;
    for (size_t seen = SIZE_MAX; !job && seen != json_array_size(scheduler->decided);) {
        seen = json_array_size(scheduler->decided);
        job = order_take_job(scheduler, find_job);
    }
    return job;
}

void scheduler_mind_budget(struct scheduler *scheduler)
{
    list_foreach (struct entry, entry, &scheduler->queue)
        if (!entry->has_begun && is_too_late(scheduler))
            advance(scheduler, entry); /* which now hands out no job */
}

static void count_stuck_job(struct write *write, const struct job_reply *reply)
{
    bool is_undecided = reply->failure || verdict_of(reply->result) == VERDICT_INCONCLUSIVE;
    bool is_stuck = reply->trouble == TROUBLE_HANG || reply->trouble == TROUBLE_DOWN;
    write->stuck_jobs = is_undecided && is_stuck ? write->stuck_jobs + 1 : 0;
    if (write->stuck_jobs == MOST_STUCK_JOBS)
        remark_set(&write->given_up, CODE_NOT_RUN, NULL,
                   "not run: the subject hung or could not be kept up %d times in a row",
                   MOST_STUCK_JOBS);
}

/* A world that does not start for the first write will not for the others. */
static void block_other_writes(struct scheduler *scheduler)
{
    struct remark why;
    remark_set(&why, CODE_BLOCKED, NULL, "control did not pass");
    list_foreach (struct entry, entry, &scheduler->entries)
        if (!entry->has_begun)
            declare(scheduler, entry, &why);
}

static void finish_scenario(struct scheduler *scheduler, struct entry *entry,
                            const struct job_reply *reply, const struct remark *failure)
{
    json_t *result = failure->code ? outcome_declare(entry->script.scenario, failure)
                                   : json_deep_copy(reply->result);
    const char *details = member_text(result, "details");
    json_object_set_new(result, "seconds", json_real((double)reply->ms / 1000));
    if (verdict_of(result) == VERDICT_INCONCLUSIVE)
        json_object_set_new(result, "trouble", json_from_text(trouble_name(reply->trouble)));
    bool has_problem = entry_is_control(entry) && (failure->code || details);
    if (has_problem && !scheduler->problem)
        scheduler->problem = json_sprintf("%s%s%s", member_text(result, "reason"),
                                          details ? "\n" : "", details ? details : "");
    bool stops_all = has_problem && entry == scheduler->entries.items[0] &&
                     (scheduler->writes.count == 1 || !entry->write->facts.has_started);
    if (stops_all)
        json_object_del(result, "details");
    decide(scheduler, entry, result);
    if (!entry_is_control(entry)) {
        scheduler->estimated_ms += entry->estimate_ms;
        scheduler->taken_ms += reply->ms;
    }
    if (stops_all)
        block_other_writes(scheduler);
}

void scheduler_finish_job(struct scheduler *scheduler, const json_t *job_message,
                          const json_t *reply_message)
{
    struct job job = {0};
    struct job_reply reply = {0};
    record_read(job_fields, job_message, &job);
    record_read(job_reply_fields, reply_message, &reply);
    struct remark failure = remark_from_json(reply.failure);
    if (!reply_message)
        remark_set(&failure, CODE_NOT_RUN, NULL, "its worker died, which is a bug in idemrig");
    struct write *write = find_write(scheduler, job.write);
    count_stuck_job(write, &reply);
    facts_add_json(&write->facts, reply.facts);
    struct entry *entry = write_find_entry(write, member_text(job.scenario, "id"));
    write->scripted_ms += job.batch ? 0 : reply.ms;
    if (job.batch)
        exploration_finish_batch(entry->exploration, job.batch, reply.reports, &failure, reply.ms);
    else if (entry)
        finish_scenario(scheduler, entry, &reply, &failure);
    else
        discovery_queue_finish(&write->discovery_queue, job.discovery, &failure);
    if (!entry || entry_is_control(entry)) {
        time_estimate(write);
        order_revise(scheduler, write);
    }
}

static bool has_learned_all(const struct write *write)
{
    unsigned wanted = 0;
    struct remark ignored;
    list_foreach (struct entry, entry, &write->entries)
        if (!entry->has_begun)
            find_discoveries(entry, &wanted, &ignored);
    const struct entry *control = write_find_entry(write, "control");
    return control && control->result && !(wanted & ~write->discovery_queue.finished);
}

bool scheduler_has_learned_all(const struct scheduler *scheduler)
{
    list_foreach (const struct write, write, &scheduler->writes)
        if (!has_learned_all(write))
            return false;
    return true;
}

size_t scheduler_count_scenarios(const struct scheduler *scheduler)
{
    return scheduler->entries.count;
}

json_t *scheduler_list_crowds(const struct scheduler *scheduler)
{
    json_t *ids = json_array();
    list_foreach (const struct entry, entry, &scheduler->entries)
        if (script_sends_crowd(&entry->script))
            json_array_append_new(ids, json_string(entry->id));
    return ids;
}

bool scheduler_has_decided(const struct scheduler *scheduler, const char *id)
{
    list_foreach (const struct entry, entry, &scheduler->entries)
        if (text_is(entry->id, id) && !entry->result)
            return false;
    return true;
}

bool scheduler_is_done(const struct scheduler *scheduler)
{
    return json_array_size(scheduler->decided) == scheduler->entries.count;
}

const json_t *scheduler_decided(const struct scheduler *scheduler)
{
    return scheduler->decided;
}

char *scheduler_describe_exploration(const struct scheduler *scheduler)
{
    list_foreach (struct entry, entry, &scheduler->entries)
        if (entry->exploration && !entry->result)
            return exploration_describe(entry->exploration);
    return NULL;
}
