#include "harness/input/yaml_scalar.h"

#include "harness/base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_spelled(const char *text, const char *lower, const char *title, const char *upper)
{
    return text_is(text, lower) || text_is(text, title) || text_is(text, upper);
}

static bool consists_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

static json_t *integer_value(const char *digits, int base)
{
    errno = 0;
    long long value = strtoll(digits, NULL, base);
    return errno ? NULL : json_integer(value);
}

json_t *yaml_scalar_value(const char *text)
{
    if (!*text || text_is(text, "~") || is_spelled(text, "null", "Null", "NULL"))
        return json_null();
    if (is_spelled(text, "true", "True", "TRUE"))
        return json_true();
    if (is_spelled(text, "false", "False", "FALSE"))
        return json_false();
    if (consists_of(text + (*text == '-' || *text == '+'), "0123456789"))
        return integer_value(text, 10);
    if (text_starts(text, "0x") && consists_of(text + 2, "0123456789abcdefABCDEF"))
        return integer_value(text + 2, 16);
    if (text_starts(text, "0o") && consists_of(text + 2, "01234567"))
        return integer_value(text + 2, 8);

    char *end = NULL;
    double real = strtod(text, &end);
    return !*end && consists_of(text, "0123456789+-.eE") ? json_real(real) : json_string(text);
}
