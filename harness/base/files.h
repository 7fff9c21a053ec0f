/* Whole files and folders. */
#ifndef IDEMRIG_BASE_FILES_H
#define IDEMRIG_BASE_FILES_H

#include "harness/base/error.h"

/* Adds the file's bytes to `contents`. Fails, with errno set, past `limit` bytes too. */
bool file_read(const char *path, size_t limit, struct buffer *contents, struct error *error);

/* Replaces `path` by a whole new file or not at all. */
bool file_replace(const char *path, const void *data, size_t size, struct error *error);

/* A new private folder under $TMPDIR, as an absolute path without links. The caller frees. */
char *folder_make_scratch(struct error *error);

/* Removes a folder and all in it, following no links. */
void folder_remove(const char *path);

/* `name` spelled from the path of `file`, as a user would in a message. The caller frees. */
char *path_beside(const char *file, const char *name);

#endif
