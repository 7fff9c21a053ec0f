/* The store scenarios as cmocka tests. This is inline so that they run in the caller's cmocka. */
#ifndef IDEMRIG_SELF_CHECK_H
#define IDEMRIG_SELF_CHECK_H

#include "check.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct idemrig_test {
    const struct idemrig_subject *subject;
    const char *id;
};

/* A test function, whose state is a struct idemrig_test. */
static inline void idemrig_run_test(void **state)
{
    const struct idemrig_test *test = *state;
    enum idemrig_verdict verdict = idemrig_check(test->subject, test->id, stderr);
    if (verdict == IDEMRIG_SKIP)
        skip();
    else if (verdict != IDEMRIG_PASS)
        fail();
}

/* Runs a group with one test for each scenario, named by its id. Returns how many failed. */
static inline int idemrig_run_tests(const char *group, const struct idemrig_subject *subject)
{
    size_t count = idemrig_scenario_count();
    struct idemrig_test states[count];
    struct CMUnitTest tests[count];
    for (size_t i = 0; i < count; i++) {
        states[i] = (struct idemrig_test){subject, idemrig_scenario_id(i)};
        tests[i] = (struct CMUnitTest){
            .name = states[i].id, .test_func = idemrig_run_test, .initial_state = &states[i]};
    }
    return cmocka_run_group_tests_name(group, tests, NULL, NULL);
}

#endif
