#include "mutants/tap.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/judge/verdict.h"
#include "mutants/status.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* What cmocka says when it has caught a fatal signal. */
static const char cmocka_crash[] = "Test failed with exception";

/* The test that the comments which follow are about. */
struct latest_test {
    json_t *result; /* NULL before the first */
    bool has_reason;
};

static json_t *name_test(const json_t *tests, const char *name, size_t size)
{
    while (size && name[size - 1] == ' ')
        size--;
    json_t *plain =
        size ? json_from_bytes(name, size) : json_sprintf("test %zu", json_object_size(tests) + 1);
    json_t *id = json_incref(plain);
    for (int copy = 2; json_object_get(tests, json_string_value(id)); copy++) {
        json_decref(id);
        id = json_sprintf("%s (%d)", json_string_value(plain), copy);
    }
    json_decref(plain);
    return id;
}

/* `rest` follows "ok". Returns the result, borrowed. */
static json_t *add_test(json_t *tests, const char *rest, bool ok)
{
    rest += strspn(rest, " ");
    rest += strspn(rest, "0123456789");
    rest += strspn(rest, " -");
    const char *skip = strcasestr(rest, "# SKIP");
    const char *directive = skip ? skip : strcasestr(rest, "# TODO");
    size_t size = directive ? (size_t)(directive - rest) : strlen(rest);
    if (directive == rest) { /* cmocka names a skipped test after the directive */
        rest += strlen("# SKIP");
        rest += strspn(rest, " ");
        size = strlen(rest);
    }
    json_t *id = name_test(tests, rest, size);
    enum verdict verdict = directive ? VERDICT_SKIP : ok ? VERDICT_PASS : VERDICT_FAIL;
    bool failed = verdict == VERDICT_FAIL;
    json_t *result =
        json_pack("{s:s, s:s}", "verdict", verdict_name(verdict), "reason", failed ? "not ok" : "");
    detection_set(result, failed ? STATUS_KILLED : STATUS_NONE);
    json_object_set_new(tests, json_string_value(id), result);
    json_decref(id);
    return result;
}

/* The first comment after a failed test becomes its reason. */
static void add_diagnosis(struct latest_test *test, const char *text)
{
    text += strspn(text, "# ");
    if (verdict_of(test->result) != VERDICT_FAIL || !*text)
        return;
    if (!test->has_reason)
        json_object_set_new(test->result, "reason", json_from_text(text));
    test->has_reason = true;
    if (strstr(text, cmocka_crash))
        detection_set(test->result, STATUS_CRASHED);
}

/* Never negative, so that no line of output can cancel another's plan. */
static long read_plan(const char *count)
{
    long planned = strtol(count, NULL, 10);
    return planned < 0 ? 0 : planned > INT_MAX ? INT_MAX : planned;
}

json_t *tap_read(const char *output, long *missing)
{
    json_t *tests = json_object();
    struct latest_test latest = {0};
    long planned = 0;
    char *copy = text_copy(output);
    for (char *rest = copy, *line; (line = strsep(&rest, "\r\n"));) {
        bool negated = text_starts(line, "not ");
        const char *word = negated ? line + strlen("not ") : line;
        if (text_is(word, "ok") || text_starts(word, "ok "))
            latest = (struct latest_test){.result = add_test(tests, word + strlen("ok"), !negated)};
        else if (text_starts(line, "1.."))
            planned += read_plan(line + strlen("1.."));
        else if (*line == '#')
            add_diagnosis(&latest, line);
    }
    free(copy);
    long seen = (long)json_object_size(tests);
    *missing = planned > seen ? planned - seen : 0;
    return tests;
}
