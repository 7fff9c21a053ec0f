/* Holds every #include to the order of the folders in the table of docs/architecture.md. */
#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "tests/support/values.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define TABLE "docs/architecture.md"
#define TABLE_HEAD "| Folder | Job |\n|---|---|\n"

enum { FILE_LIMIT = 1 << 20, NO_LAYER = -1 };

/* It lasts as long as the program, and the caller may cut it up. */
static char *contents_of(const char *path)
{
    struct buffer text = {0};
    struct error error;
    if (!file_read(path, FILE_LIMIT, &text, &error))
        fail_msg("%s", error.text);
    return (char *)kept_text(buffer_take(&text));
}

/* The folders, lowest first, each ending in a slash. */
static const json_t *read_layers(void)
{
    json_t *layers = kept(json_array());
    char *rest = strstr(contents_of(TABLE), TABLE_HEAD);
    assert_non_null(rest);
    rest += strlen(TABLE_HEAD);
    char folder[256];
    while (rest && sscanf(strsep(&rest, "\n"), "| `%255[^`]`", folder) == 1)
        json_array_append_new(layers, json_sprintf("%s/", folder));
    return layers;
}

/* A row holds its folder and all below it, but for a folder that has a row of its own. */
static int layer_of(const json_t *layers, const char *path)
{
    int layer = NO_LAYER;
    size_t longest = 0;
    for (size_t i = 0; i < json_array_size(layers) && !strstr(path, ".."); i++) {
        const char *folder = json_string_value(json_array_get(layers, i));
        if (text_starts(path, folder) && strlen(folder) > longest) {
            layer = (int)i;
            longest = strlen(folder);
        }
    }
    return layer;
}

static void check_includes(const json_t *layers, const char *path, struct buffer *breaches)
{
    /* Other people's programs include the public headers, which name each other as neighbours. */
    bool is_public = text_starts(path, "harness/include/");
    for (char *rest = contents_of(path); rest;) {
        char header[256];
        if (sscanf(strsep(&rest, "\n"), " # include \"%255[^\"]\"", header) != 1 ||
            (is_public && !strchr(header, '/')))
            continue;
        int layer = layer_of(layers, header);
        if (layer == NO_LAYER || layer > layer_of(layers, path))
            buffer_printf(breaches, "%s includes %s\n", path, header);
    }
}

/* What is wrong with the tree in the current folder, a line for each. */
static const char *find_breaches(void)
{
    const json_t *layers = read_layers();
    struct buffer breaches = {0};
    char *roots[] = {"harness", "mutants", "reports", "runner", NULL};
    FTS *walk = must(fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
    json_t *unused = kept(json_deep_copy(layers));
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_F || fnmatch("*.[ch]", entry->fts_name, 0) != 0)
            continue;
        int layer = layer_of(layers, entry->fts_path);
        if (layer == NO_LAYER) {
            buffer_printf(&breaches, "%s is in no layer\n", entry->fts_path);
            continue;
        }
        json_array_set_new(unused, (size_t)layer, json_null());
        check_includes(layers, entry->fts_path, &breaches);
    }
    fts_close(walk);
    for (size_t i = 0; i < json_array_size(unused); i++)
        if (json_is_string(json_array_get(unused, i)))
            buffer_printf(&breaches, "%s holds no code\n",
                          json_string_value(json_array_get(unused, i)));
    return kept_text(buffer_take(&breaches));
}

static void dependencies_run_one_way(void **state)
{
    (void)state;
    const char *breaches = find_breaches();
    if (*breaches)
        fail_msg("against the table in " TABLE ":\n%s", breaches);
}

static void each_sort_of_breach_is_found(void **state)
{
    (void)state;
    const char *folders[] = {"docs", "harness", "harness/low", "harness/lower", "runner"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_int_equal(mkdir(folders[i], S_IRWXU), 0);
    typed_file(TABLE, TABLE_HEAD "| `harness/low` | One. |\n| `runner` | Two. |\n");
    assert_string_equal(find_breaches(), "harness/low/ holds no code\nrunner/ holds no code\n");

    typed_file("runner/a.c", "#include \"runner/a.h\"\n#include \"harness/low/b.h\"\n");
    typed_file("harness/low/b.h", "#include <stdio.h>\n");
    assert_string_equal(find_breaches(), "");

    typed_file("harness/low/b.h", "#include \"runner/a.h\"\n#  include \"harness/low/../x.h\"\n");
    assert_string_equal(find_breaches(), "harness/low/b.h includes runner/a.h\n"
                                         "harness/low/b.h includes harness/low/../x.h\n");
    typed_file("harness/low/b.h", "");
    typed_file("harness/lower/c.c", "");
    assert_string_equal(find_breaches(), "harness/lower/c.c is in no layer\n");
}

static void a_folder_with_a_row_is_a_layer_apart_from_its_parent(void **state)
{
    (void)state;
    const char *folders[] = {"docs", "runner", "runner/low", "runner/high"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_int_equal(mkdir(folders[i], S_IRWXU), 0);
    typed_file(TABLE, TABLE_HEAD "| `runner/low` | One. |\n| `runner` | Two. |\n"
                                 "| `runner/high` | Three. |\n");
    typed_file("runner/low/a.h", "");
    typed_file("runner/high/c.h", "#include \"runner/b.h\"\n");
    typed_file("runner/b.h", "#include \"runner/low/a.h\"\n#include \"runner/high/c.h\"\n");
    assert_string_equal(find_breaches(), "runner/b.h includes runner/high/c.h\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dependencies_run_one_way),
        cmocka_unit_test_setup_teardown(each_sort_of_breach_is_found, typed_files_enter,
                                        typed_files_leave),
        cmocka_unit_test_setup_teardown(a_folder_with_a_row_is_a_layer_apart_from_its_parent,
                                        typed_files_enter, typed_files_leave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
