/* Short ways to write a test's inputs. What they return lasts as long as the program. */
#ifndef IDEMRIG_TESTS_VALUES_H
#define IDEMRIG_TESTS_VALUES_H

#include "harness/drivers/exchange.h"
#include "tests/support/typed_files.h"

json_t *yaml(const char *text);

/* Takes over a new reference. */
json_t *kept(json_t *value);

/* Takes over a text that the caller would have to free. NULL stays NULL. */
const char *kept_text(char *text);

/* It borrows `body`, and is not to be released. */
struct answer answer_of(int status, const char *body);

#endif
