#include "runner/watch/suspects.h"

#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/supervisor/file_names.h"

#include <stdlib.h>
#include <string.h>

/* A person who is at work on a file may well save it during several runs in a row. */
enum { MOST_RUNS = 3, MOST_RUNS_IF_EDITED = 10 };

struct suspect {
    char *name;
    int runs; /* in a row, up to `last_run` */
    int last_run;
    bool was_edited;
};

struct suspects {
    struct list all;
    json_t *indexes; /* by name */
    int run;
};

struct suspects *suspects_new(void)
{
    struct suspects *suspects = allocate(sizeof *suspects);
    suspects->indexes = json_object();
    return suspects;
}

void suspects_free(struct suspects *suspects)
{
    list_foreach (struct suspect, suspect, &suspects->all)
        free(suspect->name);
    list_release(&suspects->all, free);
    json_decref(suspects->indexes);
    free(suspects);
}

void suspects_begin_run(struct suspects *suspects)
{
    suspects->run++;
}

/* A store with a file for each record never uses a name twice, so its files count as one. */
static struct suspect *find_or_add(struct suspects *suspects, const char *path)
{
    const char *last = basename(path);
    char *name = name_is_generated(last)
                     ? text_format("%.*s*%s", (int)(last - path), path, name_extension(last))
                     : text_copy(path);
    const json_t *index = json_object_get(suspects->indexes, name);
    if (index) {
        free(name);
        return suspects->all.items[json_integer_value(index)];
    }
    json_object_set_new_nocheck(suspects->indexes, name,
                                json_integer((json_int_t)suspects->all.count));
    struct suspect *suspect = allocate(sizeof *suspect);
    suspect->name = name;
    list_append(&suspects->all, suspect);
    return suspect;
}

static bool is_disregarded(const struct suspect *suspect)
{
    return suspect->runs >= (suspect->was_edited ? MOST_RUNS_IF_EDITED : MOST_RUNS);
}

bool suspects_note(struct suspects *suspects, const char *path)
{
    struct suspect *suspect = find_or_add(suspects, path);
    if (!is_disregarded(suspect) && suspect->last_run != suspects->run)
        suspect->runs = suspect->last_run == suspects->run - 1 ? suspect->runs + 1 : 1;
    suspect->last_run = suspects->run;
    return !is_disregarded(suspect);
}

void suspects_clear(struct suspects *suspects, const char *path)
{
    struct suspect *suspect = find_or_add(suspects, path);
    suspect->runs = 0;
    suspect->was_edited = true;
}

json_t *suspects_list_disregarded(const struct suspects *suspects)
{
    json_t *names = json_object();
    list_foreach (const struct suspect, suspect, &suspects->all)
        if (is_disregarded(suspect) && suspect->last_run == suspects->run)
            json_object_set_new_nocheck(names, suspect->name, json_true());
    return names;
}
