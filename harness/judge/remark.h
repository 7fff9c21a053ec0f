/*
 * Why a scenario has neither passed nor failed. The code alone decides between "does not apply",
 * which is a skip, and "could not be tried", which is inconclusive. docs/results.md lists the
 * codes.
 */
#ifndef IDEMRIG_JUDGE_REMARK_H
#define IDEMRIG_JUDGE_REMARK_H

#include "harness/base/error.h"

#include <jansson.h>

enum code {
    CODE_NONE,

    /* The scenario does not apply. */
    CODE_NEEDS_SETTING,
    CODE_RULED_OUT,    /* by a setting, such as `lease: none` */
    CODE_NO_WINDOW,    /* a write has no such step */
    CODE_OTHER_DESIGN, /* the subject, rightly, behaves in another way than the scenario is about */
    CODE_IN_MEMORY,

    CODE_BLOCKED,

    /* It could not be tried with this set-up. */
    CODE_NO_PTRACE,
    CODE_ATTACHED,
    CODE_UNREADABLE_PROCESS,
    CODE_LONE_INSTANCE,
    CODE_MAPPED_STORE,
    CODE_REAL_CLOCK,
    CODE_CERTIFICATE, /* one expired as the clock was moved */

    /* It could not be decided in this run. */
    CODE_OUTSIDE_DATA,
    CODE_OUTSIDE_ADDRESS,
    CODE_CLOCK_UNREAD,
    CODE_FAULT_MISSED,
    CODE_NOT_REACHED, /* an expectation was never put to the test */
    CODE_UNCONFIRMED, /* a finding of the search did not show again */
    CODE_EFFECTS_UNSEEN,
    CODE_UNEXPECTED_ANSWER,
    CODE_CALL_FAILED,
    CODE_HANG,
    CODE_DOWN, /* the subject did not start, or did not stay up */
    CODE_BUDGET,
    CODE_NOT_RUN,
    CODES,
};

/* As results and baselines spell it, such as "no-ptrace". */
const char *code_name(enum code code);

/* CODE_NONE for any other text, and for NULL. */
enum code code_named(const char *name);

/* "skip", "blocked" or "inconclusive". */
const char *code_verdict(enum code code);

bool code_is_skip(enum code code);

/* Zeroed, there is nothing to remark. */
struct remark {
    enum code code;
    struct error reason; /* lines after the first are details, such as the end of a log */
    char advice[512];    /* lines for the target file that would settle it; may be empty */
};

/* Replaces the remark. `advice` may be NULL. Always returns false, as error_set does. */
bool remark_set(struct remark *remark, enum code code, const char *advice, const char *format, ...)
    PRINTF_LIKE(4);

/* Whether it says that something could not be tried or decided, as opposed to a skip or nothing. */
bool remark_is_doubt(const struct remark *remark);

/* Keeps the first remark given, except that what could not be tried outranks a skip. */
void remark_add(struct remark *kept, const struct remark *another);

/* For the way between processes. The first gives a new object; the second takes NULL for none. */
json_t *remark_to_json(const struct remark *remark);
struct remark remark_from_json(const json_t *object);

#endif
