/* Runs ast-grep, the parser for every language but C. */
#ifndef IDEMRIG_MUTANTS_FINDER_AST_GREP_H
#define IDEMRIG_MUTANTS_FINDER_AST_GREP_H

#include "mutants/generate.h"

/* Byte offsets in a source. */
struct extent {
    size_t start, end;
};

/* A node of the syntax tree that a rule matched. */
struct match {
    size_t role; /* rules.h */
    struct extent extent;
    json_t *captures; /* the start and end of each $NAME that the rule bound, by NAME */
};

/* If it is not on the PATH, `error` says how to install it. */
bool ast_grep_is_installed(struct error *error);

/*
 * `sources` are of one language. Adds what the rules match in each to the list with the same index
 * in `matches`: in the order of their starts, the outer first. The caller frees the matches.
 */
bool ast_grep_scan(const struct list *sources, const json_t *rules, struct list *matches,
                   struct error *error);

/* False, leaving `extent` as it is, if `name` is NULL or the rule did not bind it. */
bool match_capture(const struct match *match, const char *name, struct extent *extent);
void match_free(void *match);

bool extent_holds(struct extent outer, struct extent inner);

#endif
