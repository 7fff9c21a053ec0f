/*
 * A language's operators, read from fixtures/operators. docs/operators.md describes those files.
 */
#ifndef IDEMRIG_MUTANTS_FINDER_RULES_H
#define IDEMRIG_MUTANTS_FINDER_RULES_H

#include "harness/base/text.h"
#include "mutants/language.h"

#include <jansson.h>

/* What a rule looks for. All but the last are terms that each language defines. */
enum role {
    ROLE_MISTAKE,
    ROLE_FUNCTION,
    ROLE_STATEMENT,
    ROLE_BLOCK,
    ROLE_COMMENT,
    ROLE_NOISE,
    ROLE_STRING,   /* a literal, or a whole sum with one in it */
    ROLE_CONTENT,  /* text within a literal */
    ROLE_HOLE,     /* a value within a string; one between literals is bound to $OPERAND */
    ROLE_OPERATOR, /* the first of `operators`; the others follow it */
};

/* A new object with the "terms", "forms" and "operators" of the language and of all it extends. */
json_t *rules_load(enum language language);

/* Adds the rules as a file for ast-grep, in which the id of each is the number of its role. */
void rules_write(const json_t *rules, enum language language, struct buffer *file);

/* What an operator's match becomes: a text, a map of texts, or nothing. Borrowed. */
const json_t *rules_change_of(const json_t *rules, const json_t *entry);

/* The line with which each mutated file of the language starts, or NULL. */
const char *rules_first_line(enum language language);

#endif
