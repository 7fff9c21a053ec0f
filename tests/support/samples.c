#include "tests/support/samples.h"

#include "harness/base/files.h"
#include "mutants/tool.h"
#include "tests/support/typed_files.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static char repository[PATH_MAX];

int samples_enter(void **state)
{
    return getcwd(repository, sizeof repository) ? typed_files_enter(state) : -1;
}

char *samples_locate(const char *path)
{
    return text_format("%s/%s", repository, path);
}

char *samples_read(const char *name)
{
    struct buffer text = {0};
    struct error error;
    char *path = text_format("%s/tests/samples/%s.txt", repository, name);
    if (!file_read(path, 1 << 20, &text, &error))
        fail_msg("%s", error.text);
    free(path);
    return buffer_take(&text);
}

void samples_need_finder(void)
{
    if (!tool_is_on_path("ast-grep"))
        skip();
}

bool sample_generate(struct sample *sample, const char *name)
{
    char folder[PATH_MAX];
    assert_non_null(getcwd(folder, sizeof folder));
    struct target target = {.folder = folder};
    struct list roots = {0};
    list_append(&roots, folder);
    *sample = (struct sample){0};
    bool generated =
        generation_add(&sample->generation, &target, name, &roots, &sample->error) &&
        generation_run(&sample->generation, NULL, NULL, &sample->mutants, &sample->error);
    list_release(&roots, NULL);
    return generated;
}

void sample_generate_from(struct sample *sample, const char *name, const char *text)
{
    typed_file(name, text);
    if (!sample_generate(sample, name))
        fail_msg("%s", sample->error.text);
}

void sample_release(struct sample *sample)
{
    mutants_release(&sample->mutants);
    generation_release(&sample->generation);
}
