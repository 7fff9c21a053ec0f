/* Assertions on a run. Lists are separated by spaces. A failure shows all that the run printed. */
#ifndef IDEMRIG_TESTS_VERDICTS_H
#define IDEMRIG_TESTS_VERDICTS_H

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "tests/support/run.h"

#define CORE                                                              \
    "control replay reuse refusal-release in-flight burst kill-takeover " \
    "kill-anywhere stale-writer-completed stale-writer-pending"

#define KILLS "kill-takeover kill-anywhere"
#define STALE_WRITERS "stale-writer-completed stale-writer-pending"
#define ON_CLAIMS "replay,in-flight,burst,kill-*,stale-writer-*"

/* Fails the test unless `holds`. */
void expect(const struct run *run, bool holds, const char *format, ...) PRINTF_LIKE(3);

/* Borrowed. It must be in the report. */
json_t *scenario_of(const struct run *run, const char *id);
size_t count_verdicts(const struct run *run, const char *verdict);

void assert_exit(const struct run *run, int status);
void assert_printed(const struct run *run, const char *part);

/* Each of these scenarios has this verdict. */
void assert_verdict(const struct run *run, const char *verdict, const char *ids);

/* The same, and no other has. */
void assert_exactly(const struct run *run, const char *verdict, const char *ids);

/* Exit status 0, nothing but `pass` and `skip`, and these pass. */
void assert_clean(const struct run *run, const char *passing);

/* Exit status 1, and the scenario fails under each of these rules. */
void assert_caught(const struct run *run, const char *id, const char *rules);

/* The same, and under no other. */
void assert_caught_only(const struct run *run, const char *id, const char *rules);

/* Exit status 3, no failure, and the scenario is inconclusive for this reason. */
void assert_undecided(const struct run *run, const char *id, const char *reason);

/* A text of the scenario's result, such as "reason" or "advice", has this part. */
void assert_says(const struct run *run, const char *id, const char *member, const char *part);

/* Each of these scenarios brought at least one fault down on the server. */
void assert_landed(const struct run *run, const char *ids);

/* Checks a target, whose kills and holds must land and do no harm. `only` may be NULL. */
const struct run *assert_survives_faults(const char *target, const char *only);

/* The report holds this YAML value at the pointer, or nothing for NULL. */
void assert_reports(const struct run *run, const char *pointer, const char *expected);

/* For `mutate`: the mutant's entry, borrowed. It must be in the report. */
json_t *mutant_of(const struct run *run, const char *id);

/* For `mutate`: exit status 0, and at least this many mutants, all of them killed. */
void assert_all_killed(const struct run *run, size_t least);

#endif
