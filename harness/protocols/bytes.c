#include "harness/protocols/bytes.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 40, MOST_DIGITS = 2, SHORTEST_HEX_ID = 8 };

struct bytes bytes_take(struct bytes *bytes, size_t size)
{
    bool is_cut = size > bytes->size;
    struct bytes taken = {bytes->data, is_cut ? bytes->size : size, is_cut};
    bytes->data += taken.size;
    bytes->size -= taken.size;
    bytes->is_cut |= is_cut;
    return taken;
}

struct bytes bytes_take_until(struct bytes *bytes, char end)
{
    const char *found = memchr(bytes->data, end, bytes->size);
    struct bytes taken = bytes_take(bytes, found ? (size_t)(found - bytes->data) : SIZE_MAX);
    bytes_take(bytes, 1);
    return taken;
}

uint64_t bytes_take_big(struct bytes *bytes, size_t size)
{
    struct bytes field = bytes_take(bytes, size);
    uint64_t number = 0;
    for (size_t i = 0; !field.is_cut && i < size; i++)
        number = number << 8 | (unsigned char)field.data[i];
    return number;
}

uint64_t bytes_take_little(struct bytes *bytes, size_t size)
{
    struct bytes field = bytes_take(bytes, size);
    uint64_t number = 0;
    for (size_t i = size; !field.is_cut && i; i--)
        number = number << 8 | (unsigned char)field.data[i - 1];
    return number;
}

bool bytes_are_among(struct bytes bytes, const char *words)
{
    while (*words && !bytes.is_cut) {
        size_t length = strcspn(words, " ");
        if (length == bytes.size && strncasecmp(words, bytes.data, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

bool bytes_are_name(struct bytes bytes, const char *punctuation)
{
    size_t digits = 0, hex_digits = 0, letters = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char next = bytes.data[i];
        if (!isalnum(next) && !(next && strchr(punctuation, next)))
            return false;
        digits += isdigit(next) != 0;
        letters += isalpha(next) != 0;
        hex_digits += isxdigit(next) != 0;
    }
    bool is_hex_id = hex_digits == digits + letters && hex_digits >= SHORTEST_HEX_ID;
    return !bytes.is_cut && bytes.size <= LONGEST_NAME && digits <= MOST_DIGITS &&
           letters > digits && !is_hex_id;
}
