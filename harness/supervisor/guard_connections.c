/* Decides whether a stream connection may be made. */
#include "harness/supervisor/guarding.h"

#include "harness/base/memory.h"
#include "harness/supervisor/file_names.h"
#include "harness/supervisor/mentions.h"

#include <fnmatch.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The C library calls these by itself, to look up hosts and users and to log. */
static bool is_system_service(const char *address)
{
    static const char *const services[] = {"*:53",
                                           "/dev/log",
                                           "*/run/nscd/socket",
                                           "*/run/nslcd/socket",
                                           "/run/systemd/resolve/*",
                                           "/run/systemd/userdb/*",
                                           "/run/systemd/journal/*",
                                           "*/run/avahi-daemon/socket",
                                           "/var/lib/sss/pipes/*",
                                           "*/run/samba/winbindd/pipe"};
    for (size_t i = 0; i < COUNT_OF(services); i++)
        if (fnmatch(services[i], address, 0) == 0)
            return true;
    return false;
}

/* "localhost" means any of these, and a client tries them in turn. */
static bool is_on_localhost(const char *address)
{
    return text_starts(address, "127.0.0.1:") || text_starts(address, "[::1]:") ||
           text_starts(address, "0.0.0.0:") || text_starts(address, "[::]:");
}

/* It is looked up each time, since a name's addresses can change while the server runs. */
static bool resolves_to(const struct service_address *service, const char *address)
{
    char port[8];
    snprintf(port, sizeof port, "%d", service->port);
    if (!text_is(strrchr(address, ':') + 1, port))
        return false;
    const char *name = service->host + (service->host[0] == '[');
    char *host = text_format("%.*s", (int)strcspn(name, "]"), name);
    struct addrinfo *found = NULL;
    bool is_among = false;
    if (getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) == 0) {
        for (const struct addrinfo *one = found; one && !is_among; one = one->ai_next) {
            char text[PATH_MAX];
            is_among =
                sockets_format_address(one->ai_addr, one->ai_addrlen, text) &&
                (text_is(text, address) || (is_on_localhost(text) && is_on_localhost(address)));
        }
        freeaddrinfo(found);
    }
    free(host);
    return is_among;
}

/* `prepare` often runs a migration, which goes wherever the project's own settings point. */
static bool is_commands_wish(const struct process_tree *tree, const char *address)
{
    return tree->role != ROLE_PROGRAM &&
           (text_mentions_address(tree->command, address) ||
            (tree->role == ROLE_COMMAND && !address_is_only_inherited(address, tree->command)));
}

static enum admission admit_by_listener(const struct task *task, const char *address)
{
    struct listener listener = listeners_find(task->tree->supervisor, address);
    if (listener.tree)
        return ADMITTED;
    return listener.is_missing ? NOBODY_LISTENS : NOT_ADMITTED;
}

static enum admission admit_unix(const struct task *task, const char *address)
{
    const struct guard *guard = guard_of(task);
    char path[PATH_MAX];
    if (address[0] == '/' || address[0] == '@')
        snprintf(path, sizeof path, "%s", address);
    else
        snprintf(path, sizeof path, "/proc/%d/cwd/%s", task->thread, address);
    if (path[0] == '/') {
        if (access(path, F_OK) != 0)
            return ADMITTED; /* to be told by the kernel that there is none */
        path_resolve(path, true);
    }
    list_foreach (struct service_address, service, &guard->services)
        if (text_is(service->host, path))
            return ADMITTED;
    return path_is_within(path, guard->scratch) ? ADMITTED : admit_by_listener(task, address);
}

bool guard_knows_as_external(const struct guard *guard, const char *address)
{
    list_foreach (struct service_address, service, &guard->services)
        if (!address_is_unix(address) && resolves_to(service, address))
            return true;
    return false;
}

static enum admission admit_internet(const struct task *task, const char *address)
{
    const struct guard *guard = guard_of(task);
    if (is_on_localhost(address) && set_has(guard->ports, strrchr(address, ':') + 1))
        return ADMITTED;
    return guard_knows_as_external(guard, address) ? ADMITTED : admit_by_listener(task, address);
}

enum admission guard_admit(const struct task *task, const char *address)
{
    if (is_system_service(address))
        return SYSTEM_SERVICE;
    if (!guard_of(task)->is_armed || is_commands_wish(task->tree, address))
        return ADMITTED;
    return address_is_unix(address) ? admit_unix(task, address) : admit_internet(task, address);
}
