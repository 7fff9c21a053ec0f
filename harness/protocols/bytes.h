/* Takes fields off the front of some bytes, and never reads past their end. */
#ifndef IDEMRIG_PROTOCOLS_BYTES_H
#define IDEMRIG_PROTOCOLS_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bytes {
    const char *data; /* borrowed */
    size_t size;
    bool is_cut; /* more was asked of them than there was */
};

/* The first `size`, or as many as there are. Then both they and what is left are cut. */
struct bytes bytes_take(struct bytes *bytes, size_t size);

/* What comes before the next `end`, which is dropped. Without one, all that is left, and cut. */
struct bytes bytes_take_until(struct bytes *bytes, char end);

/* An unsigned number of up to eight bytes, by its byte order. 0 if they are not all there. */
uint64_t bytes_take_big(struct bytes *bytes, size_t size);
uint64_t bytes_take_little(struct bytes *bytes, size_t size);

/* Whether they are one of `words`, which have spaces between them. Case does not matter. */
bool bytes_are_among(struct bytes bytes, const char *words);

/*
 * Whether they look like a name that a programmer chose, rather than an id or other data: a few
 * dozen letters, with any of `punctuation` and at most two digits.
 */
bool bytes_are_name(struct bytes bytes, const char *punctuation);

#endif
