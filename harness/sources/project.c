#include "harness/sources/project.h"

#include "harness/base/files.h"
#include "harness/base/record.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 20, MOST_BYTES = 64 << 20, MOST_ENTRIES = 50000 };

/* These hold other people's code, or what a build made of the user's. So do hidden folders. */
static const char foreign_folders[] =
    "node_modules vendor third_party site-packages venv __pycache__ deps _build build dist target";

static const char extensions[] =
    "c cc cjs clj cpp cr cs cxx dart erl ex exs fs go groovy h hpp hs "
    "java js jsx kt lua mjs ml mts nim php pl pm py rb rs scala sh sql "
    "swift ts tsx xml zig";

bool project_is_foreign_folder(const char *name)
{
    return name[0] == '.' || text_has_word(foreign_folders, name);
}

static const char *name_if_own(const char *project, const char *relative)
{
    char *path = text_format("%s/%s", project, relative);
    bool is_own = access(path, F_OK) == 0;
    char *rest = path + strlen(project) + 1;
    for (const char *folder = strsep(&rest, "/"); rest; folder = strsep(&rest, "/"))
        is_own &= !project_is_foreign_folder(folder);
    free(path);
    return is_own ? text_intern(relative) : NULL;
}

/* Without "." and "..", and with a slash before each part. The caller frees. */
static char *tidy(const char *path)
{
    struct buffer tidied = {0};
    char *copy = text_copy(path);
    for (char *rest = copy, *part; (part = strsep(&rest, "/"));) {
        if (text_is(part, "..") && tidied.size) {
            tidied.size = (size_t)(strrchr(tidied.data, '/') - tidied.data);
            tidied.data[tidied.size] = '\0';
        } else if (*part && !text_is(part, ".")) {
            buffer_printf(&tidied, "/%s", part);
        }
    }
    free(copy);
    return buffer_take(&tidied);
}

const char *project_name_of(const char *project, const char *path)
{
    char *tidied = tidy(path);
    char *inside = text_format("%s/", project);
    const char *folder =
        strrchr(project, '/') ? inside + (strrchr(project, '/') - project) : inside;
    const char *name = NULL;
    if (text_starts(tidied, inside))
        name = name_if_own(project, tidied + strlen(inside));
    else
        for (const char *at = tidied; !name && (at = strstr(at, folder)); at++)
            name = name_if_own(project, at + strlen(folder));
    free(inside);
    free(tidied);
    return name;
}

bool project_is_source_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && text_has_word(extensions, dot + 1);
}

static bool is_source(const FTSENT *entry)
{
    return entry->fts_info == FTS_F && project_is_source_name(entry->fts_name) &&
           entry->fts_statp->st_size <= LARGEST_FILE;
}

bool project_visit_sources(const char *project, source_visitor *visit, void *context)
{
    FTS *walk = fts_open((char *[]){(char *)project, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    size_t entries = 0, bytes = 0;
    const FTSENT *entry = NULL;
    while (walk && (entry = fts_read(walk)) && entries++ < MOST_ENTRIES && bytes < MOST_BYTES) {
        struct buffer contents = {0};
        struct error ignored;
        if (entry->fts_info == FTS_D && entry->fts_level &&
            project_is_foreign_folder(entry->fts_name))
            fts_set(walk, (FTSENT *)entry, FTS_SKIP);
        else if (is_source(entry) && file_read(entry->fts_path, LARGEST_FILE, &contents, &ignored))
            visit(entry->fts_path + strlen(project) + 1, &contents, context);
        bytes += contents.size;
        buffer_release(&contents);
    }
    if (walk)
        fts_close(walk);
    return walk && !entry;
}
