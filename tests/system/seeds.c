/* A seed repeats a run: the subject receives the same writes, and the same faults are tried. */
#include "tests/support/notes.h"
#include "tests/support/offspring.h"

#include <stdlib.h>

#define WITNESS                                                       \
    NOTES_PROMISES NOTES_WRITE NOTES_EFFECTS                          \
        "server:\n  run: PORT={{port}} DIR={{dir}} /usr/bin/python3 " \
        "-BS \"$REPOSITORY/tests/subjects/witness.py\"\n"
#define ONLY "replay,reuse,in-flight,kill-*,stale-writer-completed"
#define PASSING "replay reuse in-flight kill-takeover kill-anywhere stale-writer-completed"

/*
 * Runs a check, and gives its results less their times for the caller to release. The file
 * NAME.writes then has the writes that the subject received, in order for each of its processes.
 */
static json_t *witness(const char *name, int seed, int jobs)
{
    char *options = text_format("--seed %d --jobs %d --logs %s", seed, jobs, name);
    char *gather = text_format("grep -h ^received %s/*/* >%s.writes", name, name);
    const struct run *run = RUN(.yaml = WITNESS, .only = ONLY, .options = options);
    assert_clean(run, PASSING);
    assert_landed(run, "in-flight kill-takeover kill-anywhere stale-writer-completed");
    offspring_run(gather);
    free(gather);
    free(options);

    json_t *results = json_deep_copy(json_object_get(run->report, "scenarios"));
    size_t i;
    json_t *result;
    json_array_foreach (results, i, result)
        json_object_del(result, "seconds");
    return results;
}

static void assert_same_schedule(json_t *results, json_t *others)
{
    assert_true(json_equal(results, others));
    json_decref(others);
    json_decref(results);
}

static void one_worker_sends_the_same_writes_in_the_same_order(void **state)
{
    (void)state;
    assert_same_schedule(witness("first", 7, 1), witness("again", 7, 1));
    offspring_run("diff first.writes again.writes");
}

/*
 * A write that is sent once or twice may be an instance's health check, and each world has its own.
 */
static void two_workers_retry_the_same_writes_as_one(void **state)
{
    (void)state;
    assert_same_schedule(witness("one", 7, 1), witness("two", 7, 2));
    offspring_run(
        "for run in one two; do sort $run.writes | uniq -c | awk '$1 > 2' >$run.retried; done && "
        "test -s one.retried && diff one.retried two.retried");
}

static void another_seed_shares_no_key_and_no_marker(void **state)
{
    (void)state;
    assert_same_schedule(witness("seven", 7, 2), witness("eight", 8, 2));
    offspring_run("cut -d ' ' -f 2 seven.writes >keys && ! grep -Ff keys eight.writes");
    offspring_run("cut -d ' ' -f 3 seven.writes >bodies && ! grep -Ff bodies eight.writes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_worker_sends_the_same_writes_in_the_same_order),
        cmocka_unit_test(two_workers_retry_the_same_writes_as_one),
        cmocka_unit_test(another_seed_shares_no_key_and_no_marker),
    };
    return RUN_SYSTEM_TESTS(tests);
}
