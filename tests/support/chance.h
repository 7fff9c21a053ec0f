/*
 * Seeded choices for tests that generate their cases. IDEMRIG_TEST_SEED replaces the fixed seed,
 * and IDEMRIG_TEST_PERCENT scales the number of cases.
 */
#ifndef IDEMRIG_TESTS_CHANCE_H
#define IDEMRIG_TESTS_CHANCE_H

#include <stdbool.h>
#include <stddef.h>

/* `usual`, scaled as the environment says and rounded up. */
size_t chance_cases(size_t usual);

/* The choices that follow depend only on the seed and these two. */
void chance_begin(const char *property, size_t number);

/* Names the seed and the current case, for a failure's message. Valid until the next begins. */
const char *chance_label(void);

int chance_below(size_t limit);
bool chance_one_in(size_t cases);

#endif
