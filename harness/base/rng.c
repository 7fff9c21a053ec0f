#include "harness/base/rng.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void rng_init(struct rng *rng, uint64_t seed, const char *name)
{
    char *text = text_format("%" PRIu64 " %s", seed, name);
    SHA256((const unsigned char *)text, strlen(text), rng->state);
    free(text);
}

uint64_t rng_roll(struct rng *rng)
{
    struct rng before = *rng;
    uint64_t roll;
    SHA256(before.state, sizeof before.state, rng->state);
    memcpy(&roll, rng->state, sizeof roll);
    return roll;
}

uint32_t rng_roll_unseeded(void)
{
    uint32_t roll;
    if (getentropy(&roll, sizeof roll) != 0) {
        perror("idemrig: no random numbers");
        abort();
    }
    return roll;
}

struct rng rng_branch(struct rng *rng)
{
    uint64_t seed = rng_roll(rng);
    struct rng trunk = *rng;
    rng_init(rng, seed, "branch");
    return trunk;
}

json_t *rng_uuid(struct rng *rng)
{
    uint64_t high = rng_roll(rng);
    uint64_t low = rng_roll(rng);
    return json_sprintf("%08x-%04x-4%03x-%04x-%012" PRIx64, (unsigned)(high >> 32),
                        (unsigned)(high >> 16 & 0xffff), (unsigned)(high & 0xfff),
                        (unsigned)(0x8000 | low >> 50), low & UINT64_C(0xffffffffffff));
}

static json_int_t roll_between(struct rng *rng, json_int_t least, json_int_t most)
{
    return least + (json_int_t)(rng_roll(rng) % (uint64_t)(most - least + 1));
}

/* The last digit is never 0, which a server might trim. */
static json_t *roll_decimal(struct rng *rng, const json_t *kind)
{
    int places = (int)member_integer(kind, "places");
    json_int_t least = member_integer(kind, "min");
    json_int_t most = member_integer(kind, "max");
    json_int_t whole = roll_between(rng, least, most > least ? most - 1 : most);
    json_int_t fraction =
        roll_between(rng, 0, (json_int_t)pow(10, places - 1) - 1) * 10 + roll_between(rng, 1, 9);
    json_t *text = json_sprintf("%lld.%0*lld", whole, places, fraction);
    if (member_flag(kind, "quoted"))
        return text;
    json_t *number = json_real(strtod(json_string_value(text), NULL));
    json_decref(text);
    return number;
}

json_t *rng_marker(struct rng *rng, const json_t *kind)
{
    if (member_is(kind, "type", "decimal"))
        return roll_decimal(rng, kind);
    if (!member_is(kind, "type", "integer"))
        return json_sprintf("mk%014" PRIx64, rng_roll(rng) >> 8);
    json_int_t number = roll_between(rng, member_integer(kind, "min"), member_integer(kind, "max"));
    return member_flag(kind, "quoted") ? json_sprintf("%lld", number) : json_integer(number);
}
