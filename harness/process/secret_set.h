/*
 * The secrets that are known by value, each with the label that is shown in its place. They are
 * kept in a trie, so that searching a text costs the same for ten secrets as for ten thousand.
 */
#ifndef IDEMRIG_PROCESS_SECRET_SET_H
#define IDEMRIG_PROCESS_SECRET_SET_H

#include "harness/base/list.h"

#include <stdint.h>

/* Zeroed, it is empty. */
struct secret_set {
    uint32_t roots[UINT8_MAX + 1]; /* the node for each first byte; 0 where there is none */
    struct secret_node *nodes;
    size_t count;
    size_t capacity;
    struct list labels;
};

/*
 * Copies both. A secret that is already there keeps its first label, unless that says
 * no more than "[masked]".
 */
void secret_set_add(struct secret_set *set, const char *secret, size_t size, const char *label);

/*
 * The size of the longest secret at the start of `text`, or 0. The start of a secret counts too
 * where the text shows that it was cut there. `label` is borrowed from the set.
 */
size_t secret_set_match(const struct secret_set *set, const char *text, const char **label);

void secret_set_release(struct secret_set *set);

#endif
