#include "harness/input/paths.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

char *path_folder(const char *file)
{
    char *copy = text_copy(file);
    const char *folder = dirname(copy);
    char *absolute = realpath(folder, NULL);
    if (!absolute)
        absolute = text_copy(folder);
    free(copy);
    return absolute;
}

char *path_read(struct node node)
{
    const char *typed = node_text(node);
    char *folder = path_folder(document_name(node.document));
    char *joined = *typed == '/' ? text_copy(typed) : text_format("%s/%s", folder, typed);
    char *path = realpath(joined, NULL);
    if (!path)
        node_reject(node, "cannot read %s: %s", joined, strerror(errno));
    free(joined);
    free(folder);
    return path;
}
