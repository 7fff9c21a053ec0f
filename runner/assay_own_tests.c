/* An assay of the target's own `mutate.tests`, which run as one command. */
#include "runner/sitting.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/build.h"
#include "mutants/tap.h"
#include "runner/stop.h"

#include <stdlib.h>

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

void sitting_run_own_tests(struct sitting *sitting, const char *command)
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
