/* The engine's records, made from YAML. Each lasts as long as the program. */
#ifndef IDEMRIG_TESTS_COMPILED_H
#define IDEMRIG_TESTS_COMPILED_H

#include "harness/interpreter/script.h"

/* `text` is in the form in which facts travel. */
const struct facts *facts_of(const char *text);

const struct promises *promises_of(const char *settings);

/* Whatever may be a list must be written as one. */
const struct script_case *case_of(const json_t *settings, const char *block);

#endif
