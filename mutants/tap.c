#include "mutants/tap.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* What cmocka says when it has caught a fatal signal. */
static const char cmocka_crash[] = "Test failed with exception";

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
    bool failed = !ok && !directive;
    json_t *result =
        json_pack("{s:s, s:s, s:s*}", "verdict",
                  directive ? "skip"
                  : ok      ? "pass"
                            : "fail",
                  "reason", failed ? "not ok" : "", "symptom", failed ? "killed" : NULL);
    json_object_set_new(tests, json_string_value(id), result);
    json_decref(id);
    return result;
}

static void add_diagnosis(json_t *result, const char *text)
{
    text += strspn(text, "# ");
    if (member_is(result, "reason", "not ok") && *text)
        json_object_set_new(result, "reason", json_from_text(text));
    if (member_text(result, "symptom") && strstr(text, cmocka_crash))
        json_object_set_new(result, "symptom", json_string("crashed"));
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
    json_t *latest = NULL;
    long planned = 0;
    char *copy = text_copy(output);
    for (char *rest = copy, *line; (line = strsep(&rest, "\r\n"));) {
        bool negated = text_starts(line, "not ");
        const char *word = negated ? line + strlen("not ") : line;
        if (text_is(word, "ok") || text_starts(word, "ok "))
            latest = add_test(tests, word + strlen("ok"), !negated);
        else if (text_starts(line, "1.."))
            planned += read_plan(line + strlen("1.."));
        else if (*line == '#')
            add_diagnosis(latest, line);
    }
    free(copy);
    long seen = (long)json_object_size(tests);
    *missing = planned > seen ? planned - seen : 0;
    return tests;
}
