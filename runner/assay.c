#include "runner/assay.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/engine/plan.h"
#include "harness/engine/rig.h"
#include "harness/kinds/load.h"
#include "mutants/build.h"
#include "mutants/coverage.h"
#include "mutants/fate.h"
#include "mutants/tap.h"
#include "runner/scratch.h"
#include "runner/stop.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_MEMORY_MB = 1024, USUAL_TESTS_LIMIT_MS = 10 * 60 * 1000 };
enum { LONGEST_OUTPUT = 16 << 20, LOG_KEPT = 8000 };

struct sitting {
    const struct assay *assay;
    char *folder; /* the copy of the target's folder */
    char *crash_mark;
    char *counters;
    json_t *answer;
    struct buffer log;
};

const char *assay_own_tests(const struct target *target)
{
    return json_string_value(json_at(target->settings, "/mutate/tests"));
}

static void note_mishap(const struct sitting *sitting, const char *status, const char *reason)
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

/* Steals `ids`. */
static void save_counters(const struct sitting *sitting, json_t *ids)
{
    json_t *snapshots = json_object_get(sitting->answer, "snapshots");
    char *folder = text_format("%s-%zu", sitting->counters, json_object_size(snapshots));
    struct error error;
    if (!coverage_snapshot(sitting->counters, folder, &error))
        note_mishap(sitting, "inconclusive", error.text);
    json_object_set_new_nocheck(snapshots, folder, ids);
    free(folder);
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
        buffer_printf(&sitting->log, "%-12s %s  %s\n", member_text(result, "verdict"), id,
                      member_text(result, "reason"));
        if (sitting->counters && member_is(result, "verdict", "pass"))
            save_counters(sitting, json_pack("[s]", id));
        detected |= member_text(result, "symptom") != NULL;
        json_object_set_new(results, id, result);
    }
    return detected;
}

static json_t *scenarios_in_order(const struct assay *assay)
{
    const json_t *all = assay->bench->invocation->scenarios;
    if (!assay->ids)
        return json_copy((json_t *)all);
    json_t *scenarios = json_array();
    size_t index;
    json_t *scenario;
    json_array_foreach (all, index, scenario)
        if (member_is(scenario, "id", "control"))
            json_array_append(scenarios, scenario);
    for (size_t at = 0; at < json_array_size(assay->ids); at++) {
        const char *id = json_string_value(json_array_get(assay->ids, at));
        json_array_foreach (all, index, scenario)
            if (member_is(scenario, "id", id) && !text_is(id, "control"))
                json_array_append(scenarios, scenario);
    }
    return scenarios;
}

static void follow_plan(struct sitting *sitting, struct plan *plan, struct rig *rig)
{
    for (bool going = true; going && !plan_is_done(plan);) {
        size_t decided = json_array_size(plan_decided(plan));
        json_t *job = plan_take_job(plan);
        json_t *reply = job ? rig_run(rig, job) : NULL;
        if (reply)
            plan_finish_job(plan, job, reply);
        going = job ? reply != NULL : json_array_size(plan_decided(plan)) > decided;
        if (take_results(sitting, plan) && !sitting->assay->exhaustive)
            going = false;
        json_decref(reply);
        json_decref(job);
    }
}

static void run_scenarios(struct sitting *sitting)
{
    const struct assay *assay = sitting->assay;
    const struct invocation *invocation = assay->bench->invocation;
    struct error error;
    char *path = text_format("%s/%s", sitting->folder, basename(invocation->target->path));
    struct target *target = target_load(path, &error);
    free(path);
    if (!target) {
        note_mishap(sitting, "inconclusive", error.text);
        return;
    }
    if (assay->limit_ms) {
        double boot_s = json_number_value(json_at(assay->bench->baseline, "/control/seconds"));
        json_put_at(target->settings, "/timeout", json_integer(assay->limit_ms));
        if (json_object_get(target->settings, "server"))
            json_put_at(target->settings, "/server/start_timeout",
                        json_integer(assay->limit_ms + (json_int_t)(boot_s * 5000)));
    }
    json_t *scenarios = scenarios_in_order(assay);
    struct plan_options options = {
        .seed = invocation->options->seed, .hasty = !assay->exhaustive, .quiet = assay->quiet};
    struct plan *plan = plan_new(target, scenarios, &options);
    struct rig *rig = rig_new(target, assay->scratch, assay->logs);
    follow_plan(sitting, plan, rig);
    json_object_update_new(sitting->answer,
                           json_pack("{s:b, s:b}", "many_worlds", plan_allows_many_worlds(plan),
                                     "quiet", plan_found_quiet(plan)));
    rig_free(rig);
    plan_free(plan);
    json_decref(scenarios);
    target_free(target);
}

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
        note_mishap(sitting, ending == BUILD_TIMED_OUT ? "timed-out" : "crashed", why);
    else if (!json_array_size(failed) && missing)
        note_mishap(sitting, "crashed", "the tests ended before all that they planned had run");
    json_decref(failed);
}

static void run_own_tests(struct sitting *sitting, const char *command)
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
    if (sitting->counters)
        save_counters(sitting, ids_with_verdict(results, "pass"));
}

json_t *assay_run(const struct assay *assay)
{
    struct error ignored; /* without the folder, the subject says so as it starts */
    struct sitting sitting = {
        .assay = assay,
        .folder = text_format("%s%s", assay->copy, (const char *)assay->bench->roots.items[0]),
        .crash_mark = text_format("%s/crashed", assay->scratch),
        .counters = assay->with_coverage
                        ? subfolder_make(assay->scratch, "counters", SCRATCH_MODE, &ignored)
                        : NULL,
        .answer = json_pack("{s:{}, s:{}}", "scenarios", "snapshots"),
    };
    set_environment(&sitting);
    const char *own_tests = assay_own_tests(assay->bench->invocation->target);
    if (own_tests)
        run_own_tests(&sitting, own_tests);
    else
        run_scenarios(&sitting);
    size_t cut = sitting.log.size > LOG_KEPT ? sitting.log.size - LOG_KEPT : 0;
    json_object_set_new(sitting.answer, "log",
                        json_from_bytes(buffer_text(&sitting.log) + cut, sitting.log.size - cut));
    buffer_release(&sitting.log);
    free(sitting.counters);
    free(sitting.crash_mark);
    free(sitting.folder);
    return sitting.answer;
}
