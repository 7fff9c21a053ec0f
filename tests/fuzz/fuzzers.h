/*
 * The fuzzers. Each takes any bytes, hands them to one of our parsers, and requires what must hold
 * of the result. libfuzzer.c drives them under `make fuzz`, and tests/unit/fuzz_replay.c always.
 */
#ifndef IDEMRIG_TESTS_FUZZERS_H
#define IDEMRIG_TESTS_FUZZERS_H

#include "harness/base/text.h"

#include <regex.h>

typedef void fuzz_function(const struct buffer *input);

fuzz_function fuzz_curl, fuzz_duration, fuzz_events, fuzz_pointer, fuzz_protocols, fuzz_shell,
    fuzz_sql, fuzz_tap, fuzz_template, fuzz_wire;

struct fuzzer {
    const char *name; /* of its folder in corpus/ */
    fuzz_function *run;
    size_t replays; /* how many mutated inputs `make test` has time for */
};

/* Ended by one without a name. */
extern const struct fuzzer fuzzers[];

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* Each driver has its own. */
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Where an input holds two texts, the one after its first NUL. */
const char *fuzz_second_text(const struct buffer *input);

/* A POSIX extended expression that is compiled when it is first used. */
struct pattern {
    const char *source;
    bool is_compiled;
    regex_t compiled;
};

/* `groups` may be NULL if `count` is 0. */
bool pattern_find(struct pattern *pattern, const char *text, size_t count, regmatch_t groups[]);

#endif
