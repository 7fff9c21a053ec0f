/*
 * Tells by their names that the member `lineItemId` and the route /line-items are about one thing.
 */
#ifndef IDEMRIG_RUNNER_OPENAPI_NOUNS_H
#define IDEMRIG_RUNNER_OPENAPI_NOUNS_H

#include <stdbool.h>

/* In the singular, in lower case, and with nothing between its words: "lineitem". */
struct noun {
    char text[32];
};

/* Of the last part of a route that is no parameter. */
struct noun noun_of_route(const char *route);

/* Of a member's or a parameter's name, less any `id` at its end. */
struct noun noun_of_member(const char *name);

/* An empty noun is like no other. */
bool nouns_match(struct noun one, struct noun other);

/* Whether two names differ only in case and punctuation, as `page_size` and `pageSize` do. */
bool names_match(const char *one, const char *other);

/* Whether the last word of a name such as `unit_price` or `unitPrice` is one of `words`. */
bool name_ends_in(const char *name, const char *words);

/* Whether a member of this name is likely to take any text, and to keep it. */
bool name_holds_free_text(const char *name);

#endif
