#include "harness/supervisor/ledger.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define STAMP_ATTRIBUTE "user.idemrig.left"

enum { STAMP_SIZE = 64 };

void ledger_open(struct ledger *ledger, const char *scratch)
{
    char *path = text_format("%s/owners", scratch);
    *ledger = (struct ledger){.file = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600),
                              .owners = json_object()};
    free(path);
}

void ledger_close(struct ledger *ledger)
{
    if (ledger->file >= 0)
        close(ledger->file);
    json_decref(ledger->owners);
}

/* A record is the owner's letter, the path and a NUL. */
void ledger_catch_up(struct ledger *ledger)
{
    char records[2 * PATH_MAX];
    for (;;) {
        ssize_t size = pread(ledger->file, records, sizeof records, ledger->read_to);
        const char *last_end = size > 0 ? memrchr(records, '\0', (size_t)size) : NULL;
        if (!last_end)
            return;
        for (const char *at = records; at < last_end; at += strlen(at) + 1)
            json_object_set_new_nocheck(ledger->owners, at + 1, json_integer(*at));
        ledger->read_to += last_end + 1 - records;
    }
}

enum owner ledger_find(const struct ledger *ledger, const char *path)
{
    return (enum owner)member_integer(ledger->owners, path);
}

void ledger_record(struct ledger *ledger, const char *path, enum owner owner)
{
    if (ledger_find(ledger, path) == owner)
        return;
    json_object_set_new_nocheck(ledger->owners, path, json_integer(owner));
    dprintf(ledger->file, "%c%s%c", owner, path, '\0');
}

static void format_stamp(const struct stat *facts, char stamp[STAMP_SIZE])
{
    snprintf(stamp, STAMP_SIZE, "%lld.%09ld %lld", (long long)facts->st_mtim.tv_sec,
             facts->st_mtim.tv_nsec, (long long)facts->st_size);
}

bool file_is_stamped(const char *path, const struct stat *facts)
{
    char found[STAMP_SIZE] = "";
    char expected[STAMP_SIZE];
    format_stamp(facts, expected);
    return lgetxattr(path, STAMP_ATTRIBUTE, found, sizeof found - 1) > 0 &&
           text_is(found, expected);
}

void ledger_tidy(struct ledger *ledger)
{
    const char *path;
    json_t *record;
    json_object_foreach (ledger->owners, path, record) {
        enum owner owner = (enum owner)json_integer_value(record);
        struct stat facts;
        char stamp[STAMP_SIZE];
        if (owner == USERS || lstat(path, &facts) < 0)
            continue;
        format_stamp(&facts, stamp);
        if (owner != JOINS_USERS)
            lsetxattr(path, STAMP_ATTRIBUTE, stamp, strlen(stamp), 0);
        else if (S_ISDIR(facts.st_mode))
            rmdir(path);
        else if (facts.st_size == 0)
            unlink(path);
    }
}
