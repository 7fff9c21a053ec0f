/* The results in the output of a program that speaks the Test Anything Protocol. */
#ifndef IDEMRIG_MUTANTS_TAP_H
#define IDEMRIG_MUTANTS_TAP_H

#include <jansson.h>

/*
 * A new object from each test's name to its "verdict" (pass, fail or skip) and "reason". A failure
 * has a detection (status.h). `*missing` is how many more tests the output's plans promised.
 */
json_t *tap_read(const char *output, long *missing);

#endif
