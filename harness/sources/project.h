/*
 * Which files are the user's own sources. A project is the folder of a target, as an absolute path.
 */
#ifndef IDEMRIG_SOURCES_PROJECT_H
#define IDEMRIG_SOURCES_PROJECT_H

#include "harness/base/text.h"

/*
 * The project's name for a file that debug information names, interned; or NULL if it is not its
 * own. The program may have been built in another copy of the project, as a mutant's parts are.
 */
const char *project_name_of(const char *project, const char *path);

/* Each goes by the last part of a path alone. A foreign folder holds no source of the user's. */
bool project_is_foreign_folder(const char *name);
bool project_is_source_name(const char *name);

/* `name` is relative to the project. */
typedef void source_visitor(const char *name, const struct buffer *contents, void *context);

/* Shows each source file to `visit`. False if there were too many to show them all. */
bool project_visit_sources(const char *project, source_visitor *visit, void *context);

#endif
