/*
 * TAP: each result line before a bail-out is one test, no failure passes, no output hides an unmet
 * plan, and how the bytes arrive makes no difference.
 */
#include "mutants/tap.h"
#include "harness/base/json.h"
#include "tests/fuzz/fuzzers.h"

#include <stdlib.h>
#include <string.h>

static struct pattern result_line = {.source = "^(not )?ok([ \t]|$)"};
static struct pattern may_be_directive = {.source = "#[ \t]*([Ss][Kk][Ii][Pp]|[Tt][Oo][Dd][Oo])"};
static struct pattern is_directive = {.source = "^[^#\\]* # ([Ss][Kk][Ii][Pp]|[Tt][Oo][Dd][Oo])"};

/* The tests are in the order of their lines. */
static void check_verdicts(const char *output, const struct tap *tap)
{
    void *next = json_object_iter(tap->tests);
    char *copy = text_copy(output);
    for (char *rest = copy, *line; (line = strsep(&rest, "\r\n"));) {
        if (!pattern_find(&result_line, line, 0, NULL) || (!next && tap->abandonment))
            continue;
        REQUIRE(next && *json_object_iter_key(next));
        const json_t *test = json_object_iter_value(next);
        if (member_is(test, "verdict", "skip"))
            REQUIRE(pattern_find(&may_be_directive, line, 0, NULL));
        else
            REQUIRE(member_is(test, "verdict", *line == 'o' ? "pass" : "fail") &&
                    !pattern_find(&is_directive, line, 0, NULL));
        REQUIRE((member_text(test, "symptom") != NULL) == member_is(test, "verdict", "fail"));
        next = json_object_iter_next(tap->tests, next);
    }
    REQUIRE(!next && (!tap->abandonment || strcasestr(output, "Bail out!")));
    free(copy);
}

void fuzz_tap(const struct buffer *input)
{
    const char *output = buffer_text(input);
    struct tap whole = tap_start(false), split = tap_start(false);
    tap_add(&whole, output, strlen(output));
    tap_end(&whole);
    check_verdicts(output, &whole);

    size_t count = json_object_size(whole.tests);
    char *unmet = text_format("%s\n1..%zu\n", output, count + 1);
    for (const char *byte = unmet; *byte; byte++)
        tap_add(&split, byte, 1);
    REQUIRE(json_equal(whole.tests, split.tests) && (split.planned > count || split.abandonment));
    free(unmet);
    tap_release(&split);
    tap_release(&whole);
}
