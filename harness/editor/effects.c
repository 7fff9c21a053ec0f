#include "harness/editor/effects.h"

#include "harness/base/files.h"
#include "harness/input/template.h"
#include "harness/world/call.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool read_file(const struct world *world, const char *name, struct buffer *text,
                      struct error *error)
{
    char *path = *name == '/' ? text_copy(name) : text_format("%s/%s", world->target->folder, name);
    bool done = file_read(path, ANSWER_LIMIT, text, error) || errno == ENOENT;
    free(path);
    return done;
}

static bool read_output(struct world *world, const char *command, struct buffer *text,
                        struct error *error)
{
    struct exchange *run = call_command(world, command, NULL, NULL, world->timeout_ms);
    bool done = !run->answer.failure || error_set(error, "%s", run->answer.failure);
    buffer_add(text, buffer_text(&run->answer.body), run->answer.body.size);
    exchange_free(run);
    return done;
}

bool editor_effects_read(struct world *world, const struct editor_effects *effects,
                         struct buffer *text, struct error *error)
{
    const char *file = effects->file;
    char *source = template_fill(file ? file : effects->run, world->values,
                                 file ? LANDS_PLAIN : LANDS_SHELL, error);
    buffer_release(text);
    bool done = source && (file ? read_file(world, source, text, error)
                                : read_output(world, source, text, error));
    free(source);
    return done;
}

int editor_effects_count(const struct editor_effects *effects, const struct buffer *text,
                         const char *marker)
{
    const char *end = buffer_text(text) + text->size;
    int each = (int)effects->each;
    int shown = 0;
    for (const char *at = buffer_text(text);
         (at = memmem(at, (size_t)(end - at), marker, strlen(marker))); at++)
        shown++;
    return (shown + each - 1) / each;
}
