/*
 * Whether a command or the environment names a file or an address. What a command spells out is
 * the user's own wish. What an inherited variable names is most likely their real store.
 */
#ifndef IDEMRIG_SUPERVISOR_MENTIONS_H
#define IDEMRIG_SUPERVISOR_MENTIONS_H

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* Whether one of its words, read from `folder`, is the path or a glob for it; or is above it. */
bool command_mentions_path(const char *command, const char *folder, const char *path,
                           bool or_folder_above);

/* `address` is "HOST:PORT", which is known by its port, or the path of a Unix socket. */
bool text_mentions_address(const char *text, const char *address);

/* Whether a variable that we inherited names the address, and `command` does not use that one. */
bool address_is_only_inherited(const char *address, const char *command);

struct mention {
    char variable[128];
    char scheme[32];         /* what stands before the path, such as "sqlite:///" */
    char file[NAME_MAX + 1]; /* the path's last name; "" if it is a folder */
    bool is_inherited;
};

/*
 * Finds a variable of the process that names the path, or a folder above it that is not above
 * `project` too. If the process has gone, our own variables are searched.
 */
bool environment_mentions_path(pid_t process, const char *project, const char *path,
                               struct mention *mention);

#endif
