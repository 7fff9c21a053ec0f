#include "tests/support/broken.h"

#include <stdlib.h>

const struct run *run_broken(const char *what, const char *when, const char *yaml, const char *only)
{
    char *env = text_format("BREAK=%s WHEN=%s", what, when);
    const struct run *run =
        RUN(.yaml = yaml, .only = only, .env = env, .options = "--jobs 1 --logs run/logs");
    free(env);
    return run;
}

void assert_nothing_checked(const struct run *run, const char *cause)
{
    assert_undecided(run, "control", cause);
    assert_exactly(run, "pass", "");
}

void assert_memory_below(const struct run *run, long mb)
{
    expect(run, run->peak_mb < mb, "less than %ld MB in use, not %ld", mb, run->peak_mb);
}
