/* Why something failed, in words for the user. The caller owns it, usually on its stack. */
#ifndef IDEMRIG_BASE_ERROR_H
#define IDEMRIG_BASE_ERROR_H

#include "harness/base/text.h"

struct error {
    char text[4096]; /* may hold several lines; longer messages are cut */
};

/* Always returns false, so that `return error_set(...)` reports and fails at once. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);

#endif
