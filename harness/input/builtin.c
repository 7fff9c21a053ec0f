#include "harness/input/builtin.h"

#include "harness/base/text.h"

const struct builtin *builtin_find(const char *path)
{
    for (const struct builtin *file = builtins; file->path; file++)
        if (text_is(file->path, path))
            return file;
    return NULL;
}
