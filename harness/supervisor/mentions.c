#include "harness/supervisor/mentions.h"

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/supervisor/file_names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_ENVIRONMENT = 4 << 20 };

static void resolve_from(const char *folder, const char *name, size_t size, char path[PATH_MAX])
{
    bool is_absolute = name[0] == '/';
    snprintf(path, PATH_MAX, "%s%s%.*s", is_absolute ? "" : folder, is_absolute ? "" : "/",
             (int)size, name);
    path_resolve(path, true);
}

bool command_mentions_path(const char *command, const char *folder, const char *path,
                           bool or_folder_above)
{
    static const char separators[] = " \t\n;&|<>()=,'\"";
    bool follows_cd = false;
    for (const char *word = command; *(word += strspn(word, separators));) {
        size_t size = strcspn(word, separators);
        char named[PATH_MAX];
        resolve_from(folder, word, size, named);
        if (!follows_cd && !path_is_within(folder, named) &&
            fnmatch(named, path, FNM_PATHNAME | (or_folder_above ? FNM_LEADING_DIR : 0)) == 0)
            return true;
        follows_cd = size == strlen("cd") && text_starts(word, "cd");
        word += size;
    }
    return false;
}

static bool has_token(const char *text, const char *token)
{
    for (const char *at = text; *token && (at = strstr(at, token)); at++) {
        unsigned char after = at[strlen(token)];
        if ((at == text || !isalnum((unsigned char)at[-1]) || at[-1] == 'p') && !isalnum(after) &&
            after != '_')
            return true;
    }
    return false;
}

bool text_mentions_address(const char *text, const char *address)
{
    static const char *const usual_ports[][2] = {{"http://", "80"},         {"https://", "443"},
                                                 {"postgres://", "5432"},   {"mysql://", "3306"},
                                                 {"postgresql://", "5432"}, {"redis://", "6379"},
                                                 {"mongodb://", "27017"}};
    const char *colon = strrchr(address, ':');
    if (address[0] == '/' || address[0] == '@' || !colon)
        return strstr(text, basename(address));
    for (size_t i = 0; i < COUNT_OF(usual_ports); i++)
        if (text_is(colon + 1, usual_ports[i][1]) && strstr(text, usual_ports[i][0]))
            return true;
    return has_token(text, colon + 1);
}

bool address_is_only_inherited(const char *address, const char *command)
{
    bool is_inherited = false;
    for (char **variable = environ; *variable; variable++) {
        const char *value = strchr(*variable, '=');
        if (!value || !text_mentions_address(value + 1, address))
            continue;
        char *name = text_format("%.*s", (int)(value - *variable), *variable);
        bool is_used = has_token(command, name);
        free(name);
        if (is_used)
            return false;
        /* Almost any environment has some web address in it, which says nothing of this one. */
        is_inherited |=
            !text_has_word(":80 :443", strrchr(address, ':') ? strrchr(address, ':') : "");
    }
    return is_inherited;
}

/* The value may be a URL, in which the path starts after any of the slashes that follow "name:". */
static bool variable_mentions_path(const char *variable, const char *project, const char *path,
                                   struct mention *mention)
{
    const char *value = strchr(variable, '=');
    if (!value++ || text_starts(variable, "OLDPWD=") || text_starts(variable, "PWD=") ||
        text_starts(variable, "HOME=") || text_starts(variable, "TMPDIR="))
        return false;
    const char *first = value + strcspn(value, "/");
    first = first > value && first[-1] == ':' ? first : value;
    if (first == value && text_starts(value, "file:"))
        first += strlen("file:");
    for (const char *start = first + (first > value ? strspn(first, "/") : 0); start >= first;
         start--) {
        char named[PATH_MAX];
        struct stat facts;
        resolve_from(project, start, strcspn(start, "?"), named);
        if (!path_is_within(path, named) || path_is_within(project, named))
            continue;
        bool is_folder = stat(named, &facts) == 0 && S_ISDIR(facts.st_mode);
        snprintf(mention->variable, sizeof mention->variable, "%.*s", (int)(value - 1 - variable),
                 variable);
        snprintf(mention->scheme, sizeof mention->scheme, "%.*s", (int)(start - value), value);
        snprintf(mention->file, sizeof mention->file, "%s", is_folder ? "" : basename(named));
        mention->is_inherited = text_is(getenv(mention->variable), value);
        return true;
    }
    return false;
}

bool environment_mentions_path(pid_t process, const char *project, const char *path,
                               struct mention *mention)
{
    char file[32];
    struct buffer variables = {0};
    struct error ignored;
    snprintf(file, sizeof file, "/proc/%d/environ", process);
    if (!file_read(file, LARGEST_ENVIRONMENT, &variables, &ignored) || !variables.size)
        for (char **variable = environ; *variable; variable++)
            buffer_add(&variables, *variable, strlen(*variable) + 1);
    bool found = false;
    for (size_t at = 0; at < variables.size && !found; at += strlen(variables.data + at) + 1)
        found = variable_mentions_path(variables.data + at, project, path, mention);
    buffer_release(&variables);
    return found;
}
