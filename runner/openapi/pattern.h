/* Makes up text that matches the `pattern` of a schema, which is an ECMAScript expression. */
#ifndef IDEMRIG_RUNNER_OPENAPI_PATTERN_H
#define IDEMRIG_RUNNER_OPENAPI_PATTERN_H

#include <stddef.h>

/*
 * The first of each choice is taken, and parts are repeated as far as they may be to reach
 * `least_length`. Lookarounds are passed over, so the text may fail one. NULL if the pattern is
 * broken or needs a long text. The caller frees.
 */
char *pattern_sample(const char *pattern, size_t least_length);

#endif
