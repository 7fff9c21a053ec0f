/* Holds a document against one of the JSON Schemas in fixtures/schemas. */
#ifndef IDEMRIG_INPUT_SCHEMA_H
#define IDEMRIG_INPUT_SCHEMA_H

#include "harness/input/document.h"

/* `schema` is "target" for fixtures/schemas/target.yaml, and so on. Reports the first mistake. */
bool schema_check(const struct document *document, const char *schema, struct error *error);

#endif
