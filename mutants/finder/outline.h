/* A source's functions and statements, among which its sites are placed. */
#ifndef IDEMRIG_MUTANTS_FINDER_OUTLINE_H
#define IDEMRIG_MUTANTS_FINDER_OUTLINE_H

#include "mutants/finder/ast_grep.h"
#include "mutants/finder/rules.h"

struct outline {
    const struct buffer *text;
    struct list parts[ROLE_OPERATOR]; /* of struct match, borrowed */
    char *code;                       /* the text, with blanks in place of its comments */
    json_t *functions; /* in the form of sites/main.c: the top level, then ROLE_FUNCTION's */
};

void outline_init(struct outline *outline, const struct buffer *text, const struct list *matches);
void outline_release(struct outline *outline);

struct found_site {
    const char *operator_name;
    struct extent extent; /* of the text that is replaced */
    const char *replacement;
    /* For the id, neither of which depends on the layout: what is changed, and how. */
    struct extent changed;
    const char *change;
    /* For the description: what it quotes, and what it says of that, or NULL for "becomes". */
    struct extent term;
    const char *does;
};

/* Gives the site to the function that holds it, unless it is noise or changes nothing. */
void outline_add_site(struct outline *outline, const struct found_site *site);

#endif
