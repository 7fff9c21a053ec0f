#include "mutants/operator_files.h"

#include "harness/base/json.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/input/builtin.h"
#include "harness/input/document.h"

#include <ctype.h>
#include <err.h>
#include <stdlib.h>

static json_t *read_file(const char *name)
{
    char *path = text_format("operators/%s.yaml", name);
    for (char *letter = path; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const struct builtin *file = builtin_find(path);
    struct error error = {"it is not compiled in"};
    struct document *document = file ? document_parse(path, file->text, file->size, &error) : NULL;
    if (!document)
        errx(EXIT_FAILURE, "cannot read the built-in file %s: %s", path, error.text);
    json_t *root = json_incref(document_root(document));
    document_free(document);
    free(path);
    return root;
}

const json_t *operator_file(const char *name)
{
    static json_t *files;
    if (!files)
        files = must(json_object());
    if (!json_object_get(files, name))
        json_object_set_new(files, name, read_file(name));
    return json_object_get(files, name);
}

struct pattern {
    const char *text; /* within a file, so the address tells it from all others */
    regex_t compiled;
};

const regex_t *pattern_of(const json_t *entry, const char *name)
{
    static struct list patterns;
    const char *text = member_text(entry, name);
    if (!text)
        return NULL;
    list_foreach (const struct pattern, known, &patterns)
        if (known->text == text)
            return &known->compiled;
    struct pattern *pattern = allocate(sizeof *pattern);
    pattern->text = text;
    if (regcomp(&pattern->compiled, text,
                REG_EXTENDED | (member_flag(entry, "upper_case") ? 0 : REG_ICASE)) != 0)
        errx(EXIT_FAILURE, "a built-in regular expression is wrong: %s", text);
    list_append(&patterns, pattern);
    return &pattern->compiled;
}

bool pattern_allows(const json_t *entry, const char *name, const char *text)
{
    const regex_t *pattern = pattern_of(entry, name);
    return !pattern || regexec(pattern, text, 0, NULL, 0) == 0;
}
