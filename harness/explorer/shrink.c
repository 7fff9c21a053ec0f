#include "harness/explorer/shrink.h"

static bool is_of(struct move move, int attempt)
{
    return move_has_attempt(move) && move.attempt == attempt;
}

/* Without the move at `at`, and without what its attempt does after it. */
static struct moves without(const struct moves *moves, size_t at)
{
    struct move dropped = moves->each[at];
    struct moves rest = {0};
    for (size_t i = 0; i < moves->count; i++) {
        bool follows =
            i > at && dropped.kind <= MOVE_SEND_OTHER && is_of(moves->each[i], dropped.attempt);
        if (i != at && !follows)
            rest.each[rest.count++] = moves->each[i];
    }
    return rest;
}

/* With the turn at `at` running on to its attempt's end. */
static struct moves undisturbed(const struct moves *moves, size_t at)
{
    struct moves rest = {0};
    for (size_t i = 0; i < moves->count; i++)
        if (i <= at || !is_of(moves->each[i], moves->each[at].attempt))
            rest.each[rest.count++] = moves->each[i];
    rest.each[at].until = (struct until){0};
    return rest;
}

/* Any other move is part of a deviation, and goes with the hold that leads to it. */
static bool stands_alone(struct move move)
{
    return move.kind <= MOVE_SEND_OTHER || !move_has_attempt(move);
}

void moves_shrink(struct moves *moves, bool (*breaks)(const struct moves *moves, void *context),
                  void *context)
{
    for (bool has_shrunk = true; has_shrunk;) {
        has_shrunk = false;
        for (size_t at = moves->count; at--;) {
            struct moves smaller = without(moves, at);
            bool is_enough = stands_alone(moves->each[at]) && breaks(&smaller, context);
            if (!is_enough && moves->each[at].until.name) {
                smaller = undisturbed(moves, at);
                is_enough = breaks(&smaller, context);
            }
            if (is_enough)
                *moves = smaller;
            has_shrunk |= is_enough;
        }
    }
}
