/* Durations: the grammar is a regular expression's, and what is printed reads back. */
#include "harness/base/duration.h"
#include "tests/fuzz/fuzzers.h"

#include <stdlib.h>

#define CENTURY_MS (INT64_C(36500) * 24 * 60 * 60 * 1000)

static struct pattern grammar = {
    .source = "^[ \t]*([0-9]+(\\.[0-9]+)?[ \t]*"
              "(ms|s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)[ \t]*)+$"};

/* Without such a number, no input of a fuzzer's size adds up to a century. */
static struct pattern large_number = {.source = "[0-9]{3}"};

void fuzz_duration(const struct buffer *input)
{
    const char *text = buffer_text(input);
    int64_t span = -1;
    bool is_grammatical = pattern_find(&grammar, text, 0, NULL);
    if (!duration_parse(text, &span)) {
        REQUIRE(span == -1);
        REQUIRE(!is_grammatical || pattern_find(&large_number, text, 0, NULL));
        return;
    }
    REQUIRE(is_grammatical && 0 <= span && span <= CENTURY_MS);

    int64_t printed;
    REQUIRE(duration_parse(duration_format(span).text, &printed));
    REQUIRE(llabs(printed - span) <= span / 20);

    int64_t doubled;
    char *twice = text_format("%s %s", text, text);
    if (span < CENTURY_MS / 2)
        REQUIRE(duration_parse(twice, &doubled) && llabs(doubled - 2 * span) <= 1);
    free(twice);
}
