/* Keeps the schedules that a search has found, as scenario files. */
#ifndef IDEMRIG_RUNNER_CHECK_SAVED_H
#define IDEMRIG_RUNNER_CHECK_SAVED_H

#include "harness/base/error.h"
#include "reports/screen.h"

#include <jansson.h>

/*
 * Writes each to `folder` unless it is there already, and names it. No file is ever replaced. With
 * no folder, it only says that new ones could be saved.
 */
bool saved_write(const char *folder, const json_t *result, struct screen *screen,
                 struct error *error);

#endif
