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

/* An alias counts as all that it repeats, so these limits also stop alias bombs. */
struct yaml_rules {
    int deepest;
    size_t most_values;
    size_t most_text;
    /*
     * The file was written for another program, and may be large. Its tags are passed over, and a
     * number that is too large is rounded. It gets no marks, which would take several times the
     * memory of its values, and an alias shares the value of its anchor.
     */
    bool is_foreign;
};

/* Leaves `tree` empty on failure. */
bool yaml_tree_read(const struct source *source, const struct yaml_rules *rules,
                    struct yaml_tree *tree, struct error *error);
void yaml_tree_release(struct yaml_tree *tree);

/*
 * For a file that was read without marks: reads it again as far as the value at `pointer`, or its
 * nearest ancestor. A map or a list is placed at its name, if it has one.
 */
struct position yaml_tree_locate(const struct source *source, const char *pointer);

#endif
