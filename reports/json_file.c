#include "reports/json_file.h"

#include "harness/base/files.h"
#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

bool json_file_write(const char *path, const json_t *result, struct error *error)
{
    char *json = must(json_dumps(result, JSON_INDENT(2) | JSON_REAL_PRECISION(6)));
    char *text = text_format("%s\n", json);
    bool written = file_replace(path, text, strlen(text), error);
    free(text);
    free(json);
    return written;
}
