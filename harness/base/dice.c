#include "harness/base/dice.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

#include <inttypes.h>
#include <math.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

void dice_init(struct dice *dice, uint64_t seed, const char *name)
{
    char *text = text_format("%" PRIu64 " %s", seed, name);
    SHA256((const unsigned char *)text, strlen(text), dice->state);
    free(text);
}

uint64_t dice_roll(struct dice *dice)
{
    struct dice before = *dice;
    uint64_t roll;
    SHA256(before.state, sizeof before.state, dice->state);
    memcpy(&roll, dice->state, sizeof roll);
    return roll;
}

struct dice dice_branch(struct dice *dice)
{
    uint64_t seed = dice_roll(dice);
    struct dice trunk = *dice;
    dice_init(dice, seed, "branch");
    return trunk;
}

json_t *dice_uuid(struct dice *dice)
{
    uint64_t high = dice_roll(dice);
    uint64_t low = dice_roll(dice);
    return json_sprintf("%08x-%04x-4%03x-%04x-%012" PRIx64, (unsigned)(high >> 32),
                        (unsigned)(high >> 16 & 0xffff), (unsigned)(high & 0xfff),
                        (unsigned)(0x8000 | low >> 50), low & UINT64_C(0xffffffffffff));
}

static json_int_t roll_between(struct dice *dice, json_int_t least, json_int_t most)
{
    return least + (json_int_t)(dice_roll(dice) % (uint64_t)(most - least + 1));
}

/* The last digit is never 0, which a server might trim. */
static json_t *roll_decimal(struct dice *dice, const json_t *kind)
{
    int places = (int)member_integer(kind, "places");
    json_int_t least = member_integer(kind, "min");
    json_int_t most = member_integer(kind, "max");
    json_int_t whole = roll_between(dice, least, most > least ? most - 1 : most);
    json_int_t fraction =
        roll_between(dice, 0, (json_int_t)pow(10, places - 1) - 1) * 10 + roll_between(dice, 1, 9);
    json_t *text = json_sprintf("%lld.%0*lld", whole, places, fraction);
    if (member_flag(kind, "quoted"))
        return text;
    json_t *number = json_real(strtod(json_string_value(text), NULL));
    json_decref(text);
    return number;
}

json_t *dice_marker(struct dice *dice, const json_t *kind)
{
    if (member_is(kind, "type", "decimal"))
        return roll_decimal(dice, kind);
    if (!member_is(kind, "type", "integer"))
        return json_sprintf("mk%014" PRIx64, dice_roll(dice) >> 8);
    json_int_t number =
        roll_between(dice, member_integer(kind, "min"), member_integer(kind, "max"));
    return member_flag(kind, "quoted") ? json_sprintf("%lld", number) : json_integer(number);
}
