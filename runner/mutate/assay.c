#include "runner/mutate/assay.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/engine/plan.h"
#include "harness/engine/rig.h"
#include "harness/process/secrets.h"
#include "mutants/build.h"
#include "mutants/coverage.h"
#include "mutants/fate.h"
#include "mutants/tap.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_MEMORY_MB = 1024, LOG_KEPT = 8000 };

/* An assay under way. */
struct sitting {
    const struct assay *assay;
    char *folder; /* the copy of the target's folder */
    char *crash_mark;
    char *counters; /* NULL if coverage is not measured */
    struct coverage coverage;
    json_t *answer;
    struct buffer log;
};

const char *assay_own_tests(const struct target *target)
{
    return json_string_value(json_at(target->settings, "/mutate/tests"));
}

static void sitting_note_mishap(const struct sitting *sitting, const char *status,
                                const char *reason)
{
    json_object_update_new(sitting->answer, json_pack("{s:s, s:o}", "status", status, "reason",
                                                      json_from_text(reason)));
}

/* mutants/instrument reads these. */
static void set_environment(const struct sitting *sitting)
{
    const struct assay *assay = sitting->assay;
    const json_t *setting =
        json_at(assay->bench->invocation->target->settings, "/mutate/memory_mb");
    char *megabytes = setting ? json_to_text(setting) : text_format("%d", DEFAULT_MEMORY_MB);
    char *mutant = text_format("%d", assay->mutant);
    setenv("IDEMRIG_MUTANT", mutant, 1);
    setenv("IDEMRIG_MEMORY_MB", megabytes, 1);
    setenv("IDEMRIG_CRASH_MARK", sitting->crash_mark, 1);
    if (sitting->counters)
        setenv("IDEMRIG_COUNTERS", sitting->counters, 1);
    free(mutant);
    free(megabytes);
}

static void sitting_credit(struct sitting *sitting, json_t *ids)
{
    struct error error;
    if (sitting->counters && !coverage_add(&sitting->coverage, sitting->counters, ids, &error))
        sitting_note_mishap(sitting, "inconclusive", error.text);
    json_decref(ids);
}

enum { USUAL_TESTS_LIMIT_MS = 10 * 60 * 1000, LONGEST_OUTPUT = 16 << 20 };

static json_t *ids_with_verdict(json_t *results, const char *verdict)
{
    json_t *ids = json_array();
    const char *id;
    const json_t *result;
    json_object_foreach (results, id, result)
        if (member_is(result, "verdict", verdict))
            json_array_append_new(ids, json_string(id));
    return ids;
}

/* A failed test speaks for itself. Without one, how the command ended decides. */
static void judge_ending(const struct sitting *sitting, enum build_result ending, long missing,
                         const char *why)
{
    json_t *failed = ids_with_verdict(json_object_get(sitting->answer, "scenarios"), "fail");
    if (!json_array_size(failed) && ending != BUILD_DONE)
        sitting_note_mishap(sitting, ending == BUILD_TIMED_OUT ? "timed-out" : "crashed", why);
    else if (!json_array_size(failed) && missing)
        sitting_note_mishap(sitting, "crashed",
                            "the tests ended before all that they planned had run");
    json_decref(failed);
}

static void sitting_run_own_tests(struct sitting *sitting, const char *command)
{
    const struct assay *assay = sitting->assay;
    char *log = text_format("%s/tests.log", assay->logs ? assay->logs : assay->scratch);
    int limit_ms = assay->limit_ms ? (int)assay->limit_ms : USUAL_TESTS_LIMIT_MS;
    struct error why, ignored;
    setenv("CMOCKA_MESSAGE_OUTPUT", "TAP", 1);
    enum build_result ending =
        build_run(&(struct build){command, sitting->folder, log, limit_ms, stop_fd()}, &why);
    file_read(log, LONGEST_OUTPUT, &sitting->log, &ignored);
    free(log);
    long missing;
    json_t *results = tap_read(buffer_text(&sitting->log), &missing);
    json_object_update_new(sitting->answer,
                           json_pack("{s:o, s:b}", "scenarios", results, "many_worlds", true));
    judge_ending(sitting, ending, missing, why.text);
    sitting_credit(sitting, ids_with_verdict(results, "pass"));
}

/* A mutant may take this many times as long to start as `control` took unmutated. */
enum { START_FACTOR = 5 };

static json_t *scenarios_in_order(const struct assay *assay)
{
    const json_t *all = assay->bench->invocation->scenarios;
    if (!assay->ids)
        return json_copy((json_t *)all);
    json_t *scenarios = json_array();
    json_array_append(scenarios, json_find_where(all, "id", "control"));
    for (size_t at = 0; at < json_array_size(assay->ids); at++) {
        const char *id = json_string_value(json_array_get(assay->ids, at));
        if (!text_is(id, "control"))
            json_array_append(scenarios, json_find_where(all, "id", id));
    }
    return scenarios;
}

/* Takes the results that the plan has newly decided. True if one of them detected something. */
static bool take_results(struct sitting *sitting, const struct plan *plan)
{
    json_t *results = json_object_get(sitting->answer, "scenarios");
    const json_t *decided = plan_decided(plan);
    bool detected = false;
    for (size_t at = json_object_size(results); at < json_array_size(decided); at++) {
        json_t *result = json_deep_copy(json_array_get(decided, at));
        const char *id = member_text(result, "id");
        bool ran = !member_is(result, "verdict", "blocked") &&
                   (member_integer(result, "trials") || !member_is(result, "verdict", "skip"));
        fate_diagnose(result, ran && unlink(sitting->crash_mark) == 0);
        if (!json_object_get(sitting->assay->borrowed, id))
            buffer_printf(&sitting->log, "%-12s %s  %s\n", member_text(result, "verdict"), id,
                          member_text(result, "reason"));
        detected |= member_text(result, "symptom") != NULL;
        json_object_set_new(results, id, result);
    }
    return detected;
}

/* A new reference, or NULL if told to stop. */
static json_t *get_reply(struct sitting *sitting, struct rig *rig, const json_t *job)
{
    const char *name = member_text(job, "name");
    const json_t *borrowed = json_object_get(sitting->assay->borrowed, name);
    if (borrowed)
        return rig_borrow_reply(borrowed, sitting->assay->mutant);
    json_t *reply = rig_run(rig, job);
    if (!reply)
        return NULL;
    secrets_mask_result(reply);
    sitting_credit(sitting, json_pack("[s]", name));
    json_t *kept = json_object_get(sitting->answer, "replies");
    if (kept)
        json_object_set_new(kept, name, json_deep_copy(reply));
    return reply;
}

/* False if there was nothing to do, or if told to stop. */
static bool advance(struct sitting *sitting, struct plan *plan, struct rig *rig)
{
    size_t decided = json_array_size(plan_decided(plan));
    json_t *job = plan_take_job(plan);
    if (!job)
        return json_array_size(plan_decided(plan)) > decided;
    json_t *reply = get_reply(sitting, rig, job);
    bool has_reply = reply != NULL;
    if (has_reply)
        plan_finish_job(plan, job, reply);
    json_decref(reply);
    json_decref(job);
    return has_reply;
}

static void follow_plan(struct sitting *sitting, struct plan *plan, struct rig *rig)
{
    enum extent extent = sitting->assay->extent;
    while (!plan_is_done(plan) && advance(sitting, plan, rig)) {
        bool detected = take_results(sitting, plan);
        if ((extent == UNTIL_DETECTED && detected) ||
            (extent == UNTIL_LEARNED && plan_has_learned_all(plan)))
            break;
    }
    /* A crash in a study is charged to the next scenario, and here none has followed. */
    if (extent == UNTIL_LEARNED && unlink(sitting->crash_mark) == 0)
        sitting_note_mishap(sitting, "crashed", "the subject died of a fatal signal");
    if (json_object_get(sitting->assay->borrowed, "control"))
        json_object_del(json_object_get(sitting->answer, "scenarios"), "control");
}

static void set_limits(struct target *target, const struct assay *assay)
{
    double control_s = json_number_value(json_at(assay->bench->baseline, "/control/seconds"));
    json_put_at(target->settings, "/timeout", json_integer(assay->limit_ms));
    if (json_object_get(target->settings, "server"))
        json_put_at(target->settings, "/server/start_timeout",
                    json_integer(assay->limit_ms + (json_int_t)(START_FACTOR * control_s * 1000)));
}

static void sitting_run_scenarios(struct sitting *sitting)
{
    const struct assay *assay = sitting->assay;
    struct error error;
    struct target *target = bench_load_target(assay->bench, sitting->folder, &error);
    if (!target) {
        sitting_note_mishap(sitting, "inconclusive", error.text);
        return;
    }
    if (assay->limit_ms)
        set_limits(target, assay);
    if (assay->extent == UNTIL_LEARNED)
        json_object_set_new(sitting->answer, "replies", json_object());
    json_t *scenarios = scenarios_in_order(assay);
    struct plan_options options = {.seed = assay->bench->invocation->options->seed,
                                   .hasty = assay->extent == UNTIL_DETECTED,
                                   .quiet = assay->quiet};
    struct plan *plan = plan_new(target, scenarios, &options);
    struct rig *rig = rig_new(target, assay->scratch, assay->logs);
    if (assay->skips_sleeps)
        rig_skip_sleeps(rig);
    follow_plan(sitting, plan, rig);
    json_object_update_new(sitting->answer,
                           json_pack("{s:b, s:b}", "many_worlds", plan_allows_many_worlds(plan),
                                     "quiet", plan_found_quiet(plan)));
    rig_free(rig);
    plan_free(plan);
    json_decref(scenarios);
    target_free(target);
}

json_t *assay_run(const struct assay *assay)
{
    struct error ignored; /* without the folder, the subject says so as it starts */
    struct sitting sitting = {
        .assay = assay,
        .folder = text_format("%s%s", assay->copy, (const char *)assay->bench->roots.items[0]),
        .crash_mark = text_format("%s/crashed", assay->scratch),
        .counters = assay->tools
                        ? subfolder_make(assay->scratch, "counters", SCRATCH_MODE, &ignored)
                        : NULL,
        .coverage = {.tools = assay->tools, .copy = assay->copy},
        .answer = json_pack("{s:{}}", "scenarios"),
    };
    set_environment(&sitting);
    const char *own_tests = assay_own_tests(assay->bench->invocation->target);
    if (own_tests)
        sitting_run_own_tests(&sitting, own_tests);
    else
        sitting_run_scenarios(&sitting);
    size_t cut = sitting.log.size > LOG_KEPT ? sitting.log.size - LOG_KEPT : 0;
    json_object_set_new(sitting.answer, "log",
                        json_from_bytes(buffer_text(&sitting.log) + cut, sitting.log.size - cut));
    json_object_set(sitting.answer, "coverage", sitting.coverage.tests);
    coverage_release(&sitting.coverage);
    buffer_release(&sitting.log);
    free(sitting.counters);
    free(sitting.crash_mark);
    free(sitting.folder);
    return sitting.answer;
}
