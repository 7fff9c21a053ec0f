/* Spans of time as people write them, held as milliseconds. */
#ifndef IDEMRIG_BASE_DURATION_H
#define IDEMRIG_BASE_DURATION_H

#include <stdbool.h>
#include <stdint.h>

/* Reads "250ms", "60s", "60 s", "1.5m", "1h30m" or "7d". A bare number is refused. */
bool duration_parse(const char *text, int64_t *milliseconds);

struct duration_text {
    char text[32];
};

/* Rounded for reading: "250ms", "68s", "5m", "26h24m", "30d". */
struct duration_text duration_format(int64_t milliseconds);

#endif
