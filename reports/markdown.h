/* Markdown in GitHub's and GitLab's dialect, for a job summary or a comment. */
#ifndef IDEMRIG_REPORTS_MARKDOWN_H
#define IDEMRIG_REPORTS_MARKDOWN_H

#include <jansson.h>

/* `result` is that of `check` (docs/results.md). The caller frees the text. */
char *markdown_report(const json_t *result);

/* The manual's page of scenarios, from scenarios_load. The caller frees the text. */
char *markdown_scenarios(const json_t *scenarios);

#endif
