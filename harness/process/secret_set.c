#include "harness/process/secret_set.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/input/credentials.h"

#include <stdlib.h>

/*
 * How much of a secret's start must show before an ellipsis, and before a less sure sign of a cut.
 */
enum { SHORTEST_BEFORE_ELLIPSIS = 5, SHORTEST_STUMP = 8 };

struct secret_node {
    uint32_t child;
    uint32_t sibling;
    uint32_t label; /* of the secret that ends here, or else of the first that passed through */
    char byte;
    bool ends_secret;
};

static uint32_t label_index(struct secret_set *set, const char *label)
{
    list_foreach (const char, known, &set->labels)
        if (text_is(known, label))
            return (uint32_t)known_at;
    list_append(&set->labels, text_copy(label));
    return (uint32_t)set->labels.count - 1;
}

static uint32_t find_among(const struct secret_set *set, uint32_t first, char byte)
{
    while (first && set->nodes[first].byte != byte)
        first = set->nodes[first].sibling;
    return first;
}

void secret_set_add(struct secret_set *set, const char *secret, size_t size, const char *label)
{
    if (set->count + size >= set->capacity) {
        set->capacity = 2 * (set->count + size + 1);
        set->nodes = must(reallocarray(set->nodes, set->capacity, sizeof *set->nodes));
    }
    uint32_t shown = label_index(set, label);
    uint32_t *children = &set->roots[(uint8_t)secret[0]];
    struct secret_node *node = NULL;
    for (size_t i = 0; i < size && secret[i]; i++) {
        uint32_t index = find_among(set, *children, secret[i]);
        if (!index) {
            index = (uint32_t)++set->count; /* 0 stands for no node */
            set->nodes[index] = (struct secret_node){0, *children, shown, secret[i], false};
            *children = index;
        }
        node = &set->nodes[index];
        children = &node->child;
    }
    if (node && (!node->ends_secret || node->label == label_index(set, CREDENTIAL_MASK))) {
        node->ends_secret = true;
        node->label = shown;
    }
}

/* A quotation ends in a quotation mark, and a column of a timeline in two spaces. */
static bool is_cut_at(const char *text, size_t size)
{
    const char *rest = text + size;
    if (size < SHORTEST_BEFORE_ELLIPSIS)
        return false;
    return text_starts(rest, "…") || text_starts(rest, "...") ||
           (size >= SHORTEST_STUMP && (!*rest || *rest == '"' || text_starts(rest, "  ")));
}

size_t secret_set_match(const struct secret_set *set, const char *text, const char **label)
{
    size_t longest = 0;
    size_t size = 0;
    for (uint32_t index = set->roots[(uint8_t)text[0]]; index;) {
        const struct secret_node *node = &set->nodes[index];
        index = find_among(set, node->child, text[++size]);
        if (node->ends_secret || (!index && is_cut_at(text, size))) {
            longest = size;
            *label = set->labels.items[node->label];
        }
    }
    return longest;
}

void secret_set_release(struct secret_set *set)
{
    free(set->nodes);
    list_release(&set->labels, free);
    *set = (struct secret_set){0};
}
