/* Says on which lines of the user's sources a finding's steps are taken. */
#ifndef IDEMRIG_INTERPRETER_FINDING_SOURCES_H
#define IDEMRIG_INTERPRETER_FINDING_SOURCES_H

#include "harness/trial/trial.h"

/* Gives `entry`, which reports the finding, and the events of its timeline their `source`. */
void finding_add_sources(json_t *entry, const struct trial *trial, const struct finding *finding);

#endif
