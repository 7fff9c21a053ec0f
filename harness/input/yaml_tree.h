/* Turns libyaml's events into a jansson value and a twin tree that says where each part stood. */
#ifndef IDEMRIG_INPUT_YAML_TREE_H
#define IDEMRIG_INPUT_YAML_TREE_H

#include "harness/input/source.h"

#include <jansson.h>

/*
 * A mark is an object: "value" and, for a map's member, "key" are [line, column]; "typed" is a
 * scalar's text unless it became a string; "parts" holds the marks of a map's members or a list's
 * items, by pointer token.
 */
struct yaml_tree {
    json_t *value;
    json_t *mark;
};

/* Leaves `tree` empty on failure. */
bool yaml_tree_read(const struct source *source, struct yaml_tree *tree, struct error *error);
void yaml_tree_release(struct yaml_tree *tree);

#endif
