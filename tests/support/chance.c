#include "tests/support/chance.h"

#include "harness/base/rng.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_SEED = 1 };

static unsigned short state[3]; /* for erand48, which is much faster than the random numbers */
static char label[256];

static size_t number_from(const char *variable, size_t usual)
{
    const char *text = getenv(variable);
    char *end = NULL;
    size_t number = text ? strtoul(text, &end, 10) : usual;
    if (number > 0 && !(end && *end))
        return number;
    fprintf(stderr, "%s must be a positive number\n", variable);
    exit(EXIT_FAILURE);
}

size_t chance_cases(size_t usual)
{
    return (usual * number_from("IDEMRIG_TEST_PERCENT", 100) + 99) / 100;
}

void chance_begin(const char *property, size_t number)
{
    size_t seed = number_from("IDEMRIG_TEST_SEED", USUAL_SEED);
    snprintf(label, sizeof label, "%s, case %zu of IDEMRIG_TEST_SEED=%zu", property, number, seed);
    struct rng rng;
    rng_init(&rng, seed, label);
    memcpy(state, rng.state, sizeof state);
}

const char *chance_label(void)
{
    return label;
}

int chance_below(size_t limit)
{
    return (int)(erand48(state) * (double)limit);
}

bool chance_one_in(size_t cases)
{
    return chance_below(cases) == 0;
}
