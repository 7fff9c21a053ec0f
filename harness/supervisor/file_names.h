/* What a path alone says about a file. Paths are absolute and have no links, but where noted. */
#ifndef IDEMRIG_SUPERVISOR_FILE_NAMES_H
#define IDEMRIG_SUPERVISOR_FILE_NAMES_H

#include <limits.h>
#include <stdbool.h>

/* Takes the links and dots out of an absolute path, which need not exist. */
void path_resolve(char path[PATH_MAX], bool follows_last_link);

/* Cuts the last name off. False, with nothing cut, for "/" and what lies directly in it. */
bool path_go_up(char *path);

/* Whether it is `folder` or lies below it. */
bool path_is_within(const char *path, const char *folder);

/*
 * Whether it is a cache by a well-known convention. The folders above `project` do not count, so
 * that a project which was checked out below ~/.cache is not taken for one.
 */
bool path_is_cache(const char *path, const char *project);

/* "server.pid", "app.lock" or "LOCK". */
bool path_is_named_as_lock(const char *path);

/* "app.log.1" or "logs/today". A store may be named so too, so this never lets data be changed. */
bool path_is_named_as_log(const char *path);

/* Whether a name has a counter, a date or a key in it, as the entries of a store do. */
bool name_is_generated(const char *name);

/* Whether they differ only in such parts, as "note-1.json" and "note-27.json" do. */
bool names_have_same_pattern(const char *one, const char *other);

/* From the last dot on; "" if there is none. */
const char *name_extension(const char *name);

#endif
