#include "harness/input/presets.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/input/builtin.h"
#include "harness/input/document.h"

#include <stdlib.h>
#include <string.h>

#define BUILTIN_FOLDER "presets/"

static const struct field preset_fields[] = {
    FIELD(struct preset, title),        FIELD(struct preset, images),
    FIELD(struct preset, port),         FIELD(struct preset, url),
    FIELD(struct preset, install),      FIELD(struct preset, folders),
    FIELD(struct preset, owns_folders), FIELD(struct preset, unprivileged),
    FIELD(struct preset, ready),        {0},
};

static const struct field build_fields[] = {
    FIELD(struct preset_build, programs),
    FIELD(struct preset_build, seed),
    FIELD(struct preset_build, run),
    FIELD(struct preset_build, empty),
    {0},
};

static struct list presets;
static struct list documents; /* from which the presets borrow */

static struct preset *read_preset(const struct builtin *file)
{
    struct error error;
    struct document *document = must(document_parse(file->path, file->text, file->size, &error));
    list_append(&documents, document);
    const char *base = file->path + strlen(BUILTIN_FOLDER);
    struct preset *preset = allocate(sizeof *preset);
    preset->name = must(strndup(base, strcspn(base, ".")));
    record_read(preset_fields, document_root(document), preset);
    size_t i;
    json_t *block;
    json_array_foreach (json_object_get(document_root(document), "builds"), i, block) {
        struct preset_build *build = allocate(sizeof *build);
        record_read(build_fields, block, build);
        list_append(&preset->builds, build);
    }
    return preset;
}

const struct list *presets_list(void)
{
    if (presets.count == 0)
        for (const struct builtin *file = builtins; file->path; file++)
            if (text_starts(file->path, BUILTIN_FOLDER))
                list_append(&presets, read_preset(file));
    return &presets;
}

const struct preset *preset_find(const char *name)
{
    list_foreach (const struct preset, preset, presets_list())
        if (text_is(preset->name, name))
            return preset;
    return NULL;
}

const struct preset *preset_for_image(const char *image)
{
    const char *slash = strrchr(image, '/');
    const char *last = slash ? slash + 1 : image;
    char *name = must(strndup(last, strcspn(last, ":@")));
    const struct preset *found = NULL;
    list_foreach (const struct preset, preset, presets_list())
        if (json_has_text(preset->images, name))
            found = preset;
    free(name);
    return found;
}
