#include "harness/base/base64.h"

#include "harness/base/memory.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

char *base64_encode(const void *bytes, size_t size)
{
    char *text = allocate((size + 2) / 3 * 4 + 1);
    EVP_EncodeBlock((unsigned char *)text, bytes, (int)size);
    return text;
}

/* libcrypto decodes padding as zeros and forgives much, so the result is encoded back to check. */
bool base64_decode(const char *text, struct buffer *bytes)
{
    size_t length = strlen(text);
    int padding = (int)(length - strcspn(text, "="));
    unsigned char *decoded = allocate(length);
    int size = EVP_DecodeBlock(decoded, (const unsigned char *)text, (int)length) - padding;
    char *again = size < 0 ? NULL : base64_encode(decoded, (size_t)size);
    bool is_exact = text_is(again, text);
    if (is_exact)
        buffer_add(bytes, decoded, (size_t)size);
    free(again);
    free(decoded);
    return is_exact;
}
