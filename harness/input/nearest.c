#include "harness/input/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_WORD = 48 };

static bool alike(char one, char other)
{
    return tolower((unsigned char)one) == tolower((unsigned char)other);
}

/* Insertions, deletions, changes and swaps of neighbours, without regard to case. */
static size_t edit_distance(const char *one, size_t rows, const char *other, size_t columns)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + !alike(one[i - 1], other[j - 1]));
            }
            if (i > 1 && j > 1 && alike(one[i - 1], other[j - 2]) &&
                alike(one[i - 2], other[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

void nearest_offer(struct nearest *nearest, const char *known)
{
    if (!nearest->typed || !known)
        return;
    size_t typed_size = strlen(nearest->typed);
    size_t known_size = strlen(known);
    if (typed_size > LONGEST_WORD || known_size > LONGEST_WORD)
        return;
    size_t distance = edit_distance(nearest->typed, typed_size, known, known_size);
    bool close = distance <= (MAX(typed_size, known_size) + 1) / 3;
    if (close && (!nearest->best || distance < nearest->distance)) {
        nearest->best = known;
        nearest->distance = distance;
    }
}
