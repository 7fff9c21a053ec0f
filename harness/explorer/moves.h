/* A schedule that the search found, as lines of the scenario language. */
#ifndef IDEMRIG_EXPLORER_MOVES_H
#define IDEMRIG_EXPLORER_MOVES_H

#include "harness/interpreter/action.h"
#include "harness/search/pilot.h"

struct moves {
    struct move each[MOST_MOVES];
    size_t count;
};

/* The faults and switches that the moves amount to, in order. Returns how many there are. */
size_t moves_list_deviations(const struct moves *moves, enum deviation_kind kinds[2 * MOST_MOVES]);

/* The line of a scenario that makes the move, as a new object. */
json_t *move_to_line(struct move move);

/* A case with those lines, as a new object. Its attempts are named in the order they are sent. */
json_t *moves_to_case(const struct moves *moves);

/* The text of a scenario file with that case. The caller frees it. */
char *moves_to_file(const struct moves *moves, const char *title, const char *why);

#endif
