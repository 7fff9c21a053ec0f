#include "harness/base/duration.h"

#include "harness/base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

/* A century: far enough from overflow that callers may scale it and count in nanoseconds. */
static const double LONGEST = 36500.0 * DAY;

static const struct {
    const char *name;
    int milliseconds;
} units[] = {
    {"ms", 1},      {"s", SECOND},   {"sec", SECOND},    {"second", SECOND},  {"seconds", SECOND},
    {"m", MINUTE},  {"min", MINUTE}, {"minute", MINUTE}, {"minutes", MINUTE}, {"h", HOUR},
    {"hour", HOUR}, {"hours", HOUR}, {"d", DAY},         {"day", DAY},        {"days", DAY},
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* Plain decimals only: strtod alone would also take signs, exponents and "inf". */
static bool read_number(const char **cursor, double *number)
{
    const char *end = *cursor + strspn(*cursor, DIGITS);
    if (end == *cursor)
        return false;
    if (end[0] == '.' && strspn(end + 1, DIGITS) > 0)
        end += 1 + strspn(end + 1, DIGITS);
    *number = strtod(*cursor, NULL);
    *cursor = skip_blanks(end);
    return true;
}

/* The unit's length in milliseconds, or 0. */
static int read_unit(const char **cursor)
{
    size_t size = strspn(*cursor, "abcdefghijklmnopqrstuvwxyz");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strlen(units[i].name) == size && strncmp(units[i].name, *cursor, size) == 0) {
            *cursor = skip_blanks(*cursor + size);
            return units[i].milliseconds;
        }
    }
    return 0;
}

bool duration_parse(const char *text, int64_t *milliseconds)
{
    if (!text)
        return false;
    const char *cursor = skip_blanks(text);
    double total = 0;
    do {
        double number = 0;
        int unit = read_number(&cursor, &number) ? read_unit(&cursor) : 0;
        total += number * unit;
        if (!unit || total > LONGEST)
            return false;
    } while (*cursor);
    double rounded = total + 0.5;
    *milliseconds = (int64_t)rounded;
    return true;
}

/* Writes `span`, rounded to the small unit, as "26h24m" or "26h". */
static struct duration_text in_two_units(int64_t span, int large, char large_name, int small,
                                         char small_name)
{
    struct duration_text result;
    int64_t smalls = span / small + (span % small >= small / 2);
    int64_t larges = smalls / (large / small);
    int rest = (int)(smalls % (large / small));
    if (rest)
        snprintf(result.text, sizeof result.text, "%" PRId64 "%c%d%c", larges, large_name, rest,
                 small_name);
    else
        snprintf(result.text, sizeof result.text, "%" PRId64 "%c", larges, large_name);
    return result;
}

struct duration_text duration_format(int64_t milliseconds)
{
    if (milliseconds >= 3 * (int64_t)DAY)
        return in_two_units(milliseconds, DAY, 'd', HOUR, 'h');
    if (milliseconds >= HOUR)
        return in_two_units(milliseconds, HOUR, 'h', MINUTE, 'm');
    if (milliseconds >= 2 * (int64_t)MINUTE)
        return in_two_units(milliseconds, MINUTE, 'm', SECOND, 's');

    struct duration_text result;
    if (milliseconds < SECOND)
        snprintf(result.text, sizeof result.text, "%" PRId64 "ms", milliseconds);
    else if (milliseconds < 10 * (int64_t)SECOND)
        snprintf(result.text, sizeof result.text, "%.2gs", (double)milliseconds / SECOND);
    else
        snprintf(result.text, sizeof result.text, "%.0fs", (double)milliseconds / SECOND);
    return result;
}
