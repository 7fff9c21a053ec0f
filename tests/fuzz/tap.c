/* TAP: each result line is one test, no failure passes, and no output hides an unmet plan. */
#include "mutants/tap.h"
#include "harness/base/json.h"
#include "tests/fuzz/fuzzers.h"

#include <stdlib.h>
#include <string.h>

static struct pattern result_line = {.source = "^(not )?ok( |$)"};
static struct pattern directive = {.source = "# ([Ss][Kk][Ii][Pp]|[Tt][Oo][Dd][Oo])"};

/* The tests are in the order of their lines. */
static void check_verdicts(const char *output, json_t *tests)
{
    void *next = json_object_iter(tests);
    char *copy = text_copy(output);
    for (char *rest = copy, *line; (line = strsep(&rest, "\r\n"));) {
        if (!pattern_find(&result_line, line, 0, NULL))
            continue;
        const char *verdict = *line == 'o' ? "pass" : "fail";
        if (pattern_find(&directive, line, 0, NULL))
            verdict = "skip";
        const json_t *test = json_object_iter_value(next);
        REQUIRE(member_is(test, "verdict", verdict) && *json_object_iter_key(next));
        REQUIRE((member_text(test, "symptom") != NULL) == text_is(verdict, "fail"));
        next = json_object_iter_next(tests, next);
    }
    REQUIRE(!next);
    free(copy);
}

void fuzz_tap(const struct buffer *input)
{
    long missing = -1;
    json_t *tests = tap_read(buffer_text(input), &missing);
    REQUIRE(missing >= 0);
    check_verdicts(buffer_text(input), tests);

    char *unmet = text_format("%s\n1..%zu\n", buffer_text(input), json_object_size(tests) + 1);
    json_t *same = tap_read(unmet, &missing);
    REQUIRE(json_equal(tests, same) && missing > 0);
    json_decref(same);
    free(unmet);
    json_decref(tests);
}
