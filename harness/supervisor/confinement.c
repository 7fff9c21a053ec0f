/*
 * The guard where there is no ptrace. Landlock lets a program write only where it is told, and
 * connect only to the ports that it is told. It cannot tell a new file from an old one, nor say
 * what it denied, so it is the coarser guard.
 */
#include "harness/supervisor/guarding.h"

#include "harness/base/memory.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* What Landlock's later versions added is missing from the headers that we build with. */
enum { MOVES_SINCE = 2, TRUNCATION_SINCE = 3, PORTS_SINCE = 4 };
enum { ACCESS_MOVE = 1 << 13, ACCESS_TRUNCATE = 1 << 14, ACCESS_CONNECT = 1 << 1, RULE_PORT = 2 };
enum { DNS_PORT = 53 };

struct handled {
    uint64_t files;
    uint64_t network;
};

static long find_version(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

/* The first version lets no file be moved between folders, which stores do all the time. */
bool guard_can_confine(void)
{
    return find_version() >= MOVES_SINCE;
}

static void allow_path(int rules, const struct handled *handled, const char *path)
{
    struct stat facts;
    struct landlock_path_beneath_attr rule = {handled->files, open(path, O_PATH | O_CLOEXEC)};
    if (fstat(rule.parent_fd, &facts) < 0)
        return;
    if (!S_ISDIR(facts.st_mode))
        rule.allowed_access &= LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE;
    syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

/* Nothing shows here whether a file is read back, so only the plainest names pass for logs. */
static void allow_logs_and_caches(int rules, const struct handled *handled)
{
    static const char *const patterns[] = {"[a-zA-Z]*.log",       "log",     "logs", ".cache",
                                           "node_modules/.cache", "~/.cache"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        glob_t found;
        if (glob(patterns[i], GLOB_TILDE, NULL, &found) != 0)
            continue;
        for (size_t j = 0; j < found.gl_pathc; j++)
            allow_path(rules, handled, found.gl_pathv[j]);
        globfree(&found);
    }
}

static void allow_port(int rules, long port)
{
    const uint64_t rule[] = {ACCESS_CONNECT, (uint64_t)port};
    syscall(SYS_landlock_add_rule, rules, RULE_PORT, rule, 0);
}

static void allow_ports(int rules, const struct guard *guard)
{
    const char *port;
    json_t *unused;
    json_object_foreach (guard->ports, port, unused)
        allow_port(rules, strtol(port, NULL, 10));
    list_foreach (struct service_address, service, &guard->services)
        allow_port(rules, service->port);
    allow_port(rules, DNS_PORT);
}

/* The usual folder for temporary files may hold the user's data too. */
static void move_temporary_files(const struct guard *guard)
{
    char *folder = text_format("%s/temporary", guard->scratch);
    if (mkdir(folder, S_IRWXU) == 0)
        chmod(folder, ACCESSPERMS | S_ISVTX);
    setenv("TMPDIR", folder, true);
    free(folder);
}

bool confinement_enter(const struct guard *guard)
{
    long version = find_version();
    struct handled handled = {LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                                  LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                                  LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SYM |
                                  ACCESS_MOVE | (version >= TRUNCATION_SINCE ? ACCESS_TRUNCATE : 0),
                              version >= PORTS_SINCE ? ACCESS_CONNECT : 0};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0)
        return false;
    move_temporary_files(guard);
    allow_path(rules, &handled, guard->scratch);
    allow_path(rules, &handled, "/dev");
    allow_path(rules, &handled, "/proc");
    list_foreach (char, path, &guard->may_change)
        allow_path(rules, &handled, path);
    allow_logs_and_caches(rules, &handled);
    if (handled.network)
        allow_ports(rules, guard);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_landlock_restrict_self, rules, 0) == 0 && close(rules) == 0;
}
