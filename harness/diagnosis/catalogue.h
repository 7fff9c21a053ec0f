/* The causes, severities and likelihoods in fixtures/causes. docs/causes.md has their form. */
#ifndef IDEMRIG_DIAGNOSIS_CATALOGUE_H
#define IDEMRIG_DIAGNOSIS_CATALOGUE_H

#include "harness/base/list.h"

#include <jansson.h>
#include <stdbool.h>

/* All of it lasts as long as the process. Each json_t is an array, or NULL. */
struct cause {
    const char *id;
    const char *summary;
    const char *why;
    const char *fix;
    const json_t *fixes;    /* for certain designs, each with `when` and `fix` */
    const json_t *shown_by; /* patterns: a finding that fits one establishes the cause */
    const json_t *explains; /* patterns: once it is established, it accounts for these too */
    bool spans_stores;      /* no library can mend it where keys and data are in two stores */
};

/* A severity or a likelihood. */
struct grade {
    const char *id;
    const char *words;
    const json_t *of; /* patterns */
};

/* The more basic causes come first. */
const struct list *cause_list(void);

/* The gravest first, and the likeliest first. */
const struct list *severity_list(void);
const struct list *likelihood_list(void);

/* They fit the findings of trials that nearly any fault of a plain write would fail too. */
const json_t *intricate_patterns(void);

/* NULL for an unknown id, and for NULL. */
const struct cause *cause_find(const char *id);

/* Its place in the list. An unknown id, or NULL, comes first, so that no threshold hides it. */
size_t grade_rank(const struct list *grades, const char *id);
const struct grade *grade_find(const struct list *grades, const char *id);

/* `words` is an object with an array of words for each facet. */
bool pattern_fits(const json_t *pattern, const json_t *words);
bool patterns_fit(const json_t *patterns, const json_t *words);

#endif
