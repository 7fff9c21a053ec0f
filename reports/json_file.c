#include "reports/json_file.h"

#include "harness/base/files.h"
#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

bool json_file_write(const char *path, const json_t *result, struct error *error)
{
    char *text = must(json_dumps(result, JSON_INDENT(2) | JSON_REAL_PRECISION(6)));
    size_t size = strlen(text);
    text[size] = '\n'; /* in place of its NUL, since a report may be too large to copy */
    bool written = file_replace(path, text, size + 1, error);
    free(text);
    return written;
}
