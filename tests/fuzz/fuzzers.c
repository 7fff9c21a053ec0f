#include "tests/fuzz/fuzzers.h"

#include <string.h>

const struct fuzzer fuzzers[] = {
    {"curl", fuzz_curl, 5000},
    {"duration", fuzz_duration, 5000},
    {"events", fuzz_events, 5000},
    {"pointer", fuzz_pointer, 5000},
    {"protocols", fuzz_protocols, 5000},
    {"shell", fuzz_shell, 300},
    {"sql", fuzz_sql, 5000},
    {"tap", fuzz_tap, 5000},
    {"template", fuzz_template, 5000},
    {"wire", fuzz_wire, 5000},
    {0},
};

const char *fuzz_second_text(const struct buffer *input)
{
    size_t first = strlen(buffer_text(input));
    return first < input->size ? input->data + first + 1 : "";
}

bool pattern_find(struct pattern *pattern, const char *text, size_t count, regmatch_t groups[])
{
    if (!pattern->is_compiled)
        REQUIRE(regcomp(&pattern->compiled, pattern->source, REG_EXTENDED) == 0);
    pattern->is_compiled = true;
    return regexec(&pattern->compiled, text, count, groups, 0) == 0;
}
