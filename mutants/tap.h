/*
 * Reads the Test Anything Protocol, versions 12 to 14, as it is printed. The output may be that of
 * several programs, one after the other. A subtest counts only through the line that ends it.
 */
#ifndef IDEMRIG_MUTANTS_TAP_H
#define IDEMRIG_MUTANTS_TAP_H

#include "harness/base/text.h"

#include <jansson.h>

enum { TAP_MOST_TESTS = 1000000 };

struct tap {
    /*
     * From each test's name to its "verdict" (pass, fail or skip) and "reason", in the order of the
     * output. A failure has a detection (status.h).
     */
    json_t *tests;
    bool has_failure;
    size_t planned;    /* the sum of all plans */
    char *abandonment; /* why the tests were given up, as after "Bail out!"; or NULL */
    bool is_over;      /* whether all further output is ignored */

    /* The rest is the reader's own. */
    bool stops_at_failure;
    struct buffer line;
    json_t *repeats;     /* how often each name has been seen again */
    json_t *unexplained; /* the latest test, if it failed and has no reason yet */
    size_t largest_plan, largest_number;
    size_t yaml_indent; /* of the block that is being read; 0 outside one */
    bool yaml_explains; /* whether that block's next line is the reason */
};

/* With `stops_at_failure`, reading is over once the first failure and its reason are known. */
struct tap tap_start(bool stops_at_failure);
void tap_release(struct tap *tap);

/* Lines may be split anywhere between calls. */
void tap_add(struct tap *tap, const char *bytes, size_t size);

/* Reads a last line that has no line end. */
void tap_end(struct tap *tap);

/* Whether the plans account for just the tests that were reported, and for their numbers. */
bool tap_keeps_plan(const struct tap *tap);

#endif
