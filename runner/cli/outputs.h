/* The reports and logs that the options ask for, tried before the run so that none is lost. */
#ifndef IDEMRIG_RUNNER_CLI_OUTPUTS_H
#define IDEMRIG_RUNNER_CLI_OUTPUTS_H

#include "runner/cli/options.h"

#include <jansson.h>

/* Logs hold whatever the server prints. */
enum { LOGS_MODE = 0700 };

/* Makes the folders. `*logs` is that of the logs, absolute, for the caller to free, or NULL for
 * none. */
bool outputs_prepare(const struct options *options, char **logs, struct error *error);

bool outputs_check_writable(const char *path, struct error *error);

/* Removes the report files that are there. Devices and pipes stay. */
void outputs_remove_reports(const struct options *options);

/* Each writes every report that it can. `report` is in the mutation-testing-report-schema. */
bool outputs_save_check(const struct options *options, const json_t *result, struct error *error);
bool outputs_save_mutation(const struct options *options, const json_t *report,
                           struct error *error);

/* Writes the whole file or leaves `path` as it was. Does nothing if `path` is NULL. */
bool outputs_save(const char *path, char *(*writer)(const json_t *), const json_t *subject,
                  struct error *error);

#endif
