/* Padded base64, as RFC 4648 has it. */
#ifndef IDEMRIG_BASE_BASE64_H
#define IDEMRIG_BASE_BASE64_H

#include "harness/base/text.h"

/* The caller frees. */
char *base64_encode(const void *bytes, size_t size);

/* Adds to `bytes`. False, adding nothing, for any text that base64_encode could not have given. */
bool base64_decode(const char *text, struct buffer *bytes);

#endif
