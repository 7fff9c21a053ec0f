#include "runner/assay.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "runner/scratch.h"
#include "runner/sitting.h"

#include <stdlib.h>

enum { DEFAULT_MEMORY_MB = 1024, LOG_KEPT = 8000 };

const char *assay_own_tests(const struct target *target)
{
    return json_string_value(json_at(target->settings, "/mutate/tests"));
}

void sitting_note_mishap(const struct sitting *sitting, const char *status, const char *reason)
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

void sitting_credit(struct sitting *sitting, json_t *ids)
{
    struct error error;
    if (sitting->counters && !coverage_add(&sitting->coverage, sitting->counters, ids, &error))
        sitting_note_mishap(sitting, "inconclusive", error.text);
    json_decref(ids);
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
