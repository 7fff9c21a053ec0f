/* Lines of the YAML files that idemrig writes for people to edit. */
#ifndef IDEMRIG_REPORTS_YAML_TEXT_H
#define IDEMRIG_REPORTS_YAML_TEXT_H

#include "harness/base/text.h"

#include <jansson.h>

/* Adds `name: value` on one line, quoted only where it must be to read back as `value`. */
void yaml_add_line(struct buffer *text, const char *name, const json_t *value);

#endif
