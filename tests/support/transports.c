#include "tests/support/transports.h"

#include "harness/base/memory.h"
#include "tests/support/offspring.h"

#include <stdlib.h>

void certificate_make(int days)
{
    char *command = text_format(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days %d "
        "-subj /CN=notes -addext subjectAltName=IP:127.0.0.1 -keyout notes.pem -out notes.crt "
        "2>/dev/null && cat notes.crt >>notes.pem",
        days);
    offspring_run(command);
    char *path = must(realpath("notes.pem", NULL));
    setenv("CERTIFICATE", path, true);
    free(path);
    free(command);
}

void assert_only_answers_follow_the_write(const char *yaml, const char *env, size_t most)
{
    const struct run *run = RUN(.yaml = yaml, .env = env, .only = "in-flight");
    const json_t *steps = json_at(run->report, "/learned/steps");
    assert_clean(run, "in-flight");
    expect(run, json_array_size(steps) > 3 && json_array_size(steps) <= 3 + most,
           "a write has %zu steps", json_array_size(steps));
    for (size_t i = 0; i < json_array_size(steps); i++)
        expect(run, member_is(json_array_get(steps, i), "name", "the answer") == (i >= 3),
               "step %zu is %s", i, member_text(json_array_get(steps, i), "name"));
}
