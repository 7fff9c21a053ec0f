/* Every file that users type, in every form that they type or mistype it in. */
#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/kinds/load.h"
#include "mutants/catalogue.h"
#include "mutants/set_aside.h"
#include "mutants/tree.h"
#include "runner/check/baseline.h"
#include "tests/support/values.h"

#include <iconv.h>
#include <string.h>
#include <sys/stat.h>

#define FOLDER "it's \"my\" caf\u00E9/"
#define TARGET FOLDER "my target.yaml"

struct typed_file {
    const char *path;
    const char *clean;
    const char *anchored; /* the same, with an alias or a merge, and other spellings */
};

static const struct typed_file files[] = {
    {TARGET,
     "profile: ./my profile.yaml\n"
     "scenarios: mine.yaml\n"
     "timeout: 60s\n"
     "start_timeout: 60s\n"
     "server: {run: ./serve \U0001F600}\n"
     "write: {request: POST /notes, headers: {A: b}, json: {text: '{{marker}}'}}\n"
     "effects: {request: GET /notes, headers: {A: b}}\n"
     "mutate: {mutants: my mutants, set_aside: set aside.yaml}\n",
     "profile: ./my profile.yaml\n"
     "scenarios: mine.yaml\n"
     "timeout: 60 s\n"
     "start_timeout: 1m\n"
     "server: {run: ./serve \U0001F600}\n"
     "write: {request: post /notes, <<: &h {headers: {A: b}}, json: {text: '{{marker}}'}}\n"
     "effects: {request: get /notes, <<: *h}\n"
     "mutate: {mutants: my mutants, set_aside: set aside.yaml}\n"},
    {FOLDER "my profile.yaml", "name: ours\nsource: ours\nlease: 60s\nretention: 3600s\n",
     "name: &us ours\nsource: *us\n<<: {lease: 1m, retention: 1 h}\n"},
    {FOLDER "mine.yaml",
     "title: Caf\u00E9\nwhy: W\nfix: F\nsteps:\n"
     "  - {send: A, expect: success, rule: isolated}\n"
     "  - {send: B, expect: success, rule: isolated}\n",
     "title: Caf\u00E9\nwhy: W\nfix: F\nsteps:\n"
     "  - &a {send: A, expect: success, rule: isolated}\n"
     "  - {<<: *a, send: B}\n"},
    {FOLDER "my mutants/my mutant.yaml",
     "description: replay\nkilled_by: [replay]\nedits:\n"
     "  - file: my source\n    replace: ''\n    find: |\n      one\n      two\n",
     "description: &r replay\nkilled_by: [*r]\nedits:\n"
     "  - {<<: {file: my source, replace: ''}, find: \"one\\ntwo\\n\"}\n"},
    {FOLDER "set aside.yaml", "a.c:f:logic:1: Dead.\na.c:f:logic:2: Dead.\n",
     "a.c:f:logic:1: &why Dead.\n<<: {'a.c:f:logic:2': *why}\n"},
    {FOLDER "my baseline.yaml",
     "known:\n  - {scenario: replay, rule: dialect, reason: R}\n"
     "  - {scenario: reuse, rule: dialect, reason: R}\n",
     "known:\n  - &k {scenario: replay, rule: dialect, reason: R}\n"
     "  - {<<: *k, scenario: reuse}\n"},
};

static bool add_mutants(json_t *project, const struct target *target, const json_t *scenarios,
                        struct error *error)
{
    struct list roots = {0};
    struct list mutants = {0};
    struct document *set_aside = NULL;
    bool loaded = tree_find_roots(target, &roots, error) &&
                  catalogue_load(target, &roots, scenarios, &mutants, error) &&
                  set_aside_load(target, &set_aside, error);
    list_foreach (struct mutant, mutant, &mutants)
        json_array_append_new(project, mutant_to_json(mutant));
    if (loaded)
        json_array_append(project, document_root(set_aside));
    document_free(set_aside);
    mutants_release(&mutants);
    list_release(&roots, free);
    return loaded;
}

/* All that is read from the files; NULL if one is refused. */
static json_t *load_project(struct error *error)
{
    struct target *target = target_load(TARGET, error);
    json_t *scenarios = target ? kept(scenarios_load(target, error)) : NULL;
    json_t *baseline = scenarios ? baseline_load(FOLDER "my baseline.yaml", error) : NULL;
    json_t *mine = json_find_where(scenarios, "id", "mine");
    json_object_del(mine, "source");
    size_t i;
    json_t *step;
    json_array_foreach (json_at(mine, "/cases/0/steps"), i, step)
        json_object_del(step, "line");
    json_t *project = baseline ? kept(json_pack("[OOo]", target->settings, mine, baseline)) : NULL;
    bool loaded = project && add_mutants(project, target, scenarios, error);
    target_free(target);
    return loaded ? project : NULL;
}

static int write_project(void **state)
{
    if (typed_files_enter(state) || mkdir(FOLDER, 0700) || mkdir(FOLDER "my mutants", 0700))
        return -1;
    typed_file(FOLDER "my source", "zero\none\ntwo\n");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        typed_file(files[i].path, files[i].clean);
    return 0;
}

/* Adds the file's text in another form. */
typedef void retyping(const struct typed_file *file, struct buffer *text);

static json_t *load_retyped(const struct typed_file *file, retyping *retype, struct error *error)
{
    struct buffer text = {0};
    retype(file, &text);
    assert_true(file_replace(file->path, buffer_text(&text), text.size, error));
    json_t *project = load_project(error);
    typed_file(file->path, file->clean);
    buffer_release(&text);
    return project;
}

static void add_replacing(struct buffer *text, const char *from, const char *old, const char *new)
{
    for (const char *found; (found = strstr(from, old)); from = found + strlen(old))
        buffer_printf(text, "%.*s%s", (int)(found - from), from, new);
    buffer_printf(text, "%s", from);
}

static void add_encoded(struct buffer *text, const char *from, const char *encoding)
{
    char encoded[4096];
    char *in = (char *)from;
    char *out = encoded;
    size_t in_left = strlen(from);
    size_t out_left = sizeof encoded;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &in, &in_left, &out, &out_left), 0);
    iconv_close(converter);
    buffer_add(text, encoded, sizeof encoded - out_left);
}

static void with_mark(const struct typed_file *file, struct buffer *text)
{
    buffer_printf(text, "\uFEFF%s", file->clean);
}

static void with_crlf(const struct typed_file *file, struct buffer *text)
{
    add_replacing(text, file->clean, "\n", "\r\n");
}

static void with_tabs_after_colons(const struct typed_file *file, struct buffer *text)
{
    add_replacing(text, file->clean, ": ", ":\t");
}

static void with_anchors(const struct typed_file *file, struct buffer *text)
{
    buffer_printf(text, "%s", file->anchored);
}

static void as_utf_16_le(const struct typed_file *file, struct buffer *text)
{
    add_encoded(text, kept_text(text_format("\uFEFF%s", file->clean)), "UTF-16LE");
}

static void as_utf_16_be(const struct typed_file *file, struct buffer *text)
{
    add_encoded(text, kept_text(text_format("\uFEFF%s", file->clean)), "UTF-16BE");
}

static void as_json_on_one_line(const struct typed_file *file, struct buffer *text)
{
    size_t style = JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ESCAPE_SLASH;
    buffer_printf(text, "%s", kept_text(json_dumps(yaml(file->clean), style)));
}

static void as_json_with_tabs(const struct typed_file *file, struct buffer *text)
{
    add_replacing(text, kept_text(json_dumps(yaml(file->clean), JSON_INDENT(2))), "  ", "\t");
}

static void every_form_of_every_file_reads_like_the_clean_one(void **state)
{
    (void)state;
    static retyping *const forms[] = {with_mark,           with_crlf,        with_tabs_after_colons,
                                      with_anchors,        as_utf_16_le,     as_utf_16_be,
                                      as_json_on_one_line, as_json_with_tabs};
    struct error error;
    const json_t *clean = load_project(&error);
    if (!clean)
        fail_msg("%s", error.text);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            const json_t *project = load_retyped(&files[i], forms[form], &error);
            if (!json_equal(project, clean))
                fail_msg("form %zu of %s: %s", form, files[i].path,
                         project ? "it reads differently" : error.text);
        }
    }
}

static void with_key_twice(const struct typed_file *file, struct buffer *text)
{
    buffer_printf(text, "format: 1\n%sformat: 1\n", file->clean);
}

static void with_tab_indent(const struct typed_file *file, struct buffer *text)
{
    buffer_printf(text, "%smore:\n\tof: it\n", file->clean);
}

static void with_alias_bomb(const struct typed_file *file, struct buffer *text)
{
    buffer_printf(text, "%sa0: &a0 x\n", file->clean);
    for (int i = 0; i < 50; i++)
        buffer_printf(text, "a%d: &a%d [*a%d, *a%d]\n", i + 1, i + 1, i, i);
}

static void with_deep_nesting(const struct typed_file *file, struct buffer *text)
{
    buffer_printf(text, "%smore: ", file->clean);
    for (int i = 0; i < 100000; i++)
        buffer_add(text, "[", 1);
}

static void with_huge_comment(const struct typed_file *file, struct buffer *text)
{
    buffer_printf(text, "%s#%*s\n", file->clean, 1 << 20, "");
}

static void as_utf_16_unmarked(const struct typed_file *file, struct buffer *text)
{
    add_encoded(text, file->clean, "UTF-16LE");
}

static void with_latin_1(const struct typed_file *file, struct buffer *text)
{
    buffer_printf(text, "%s# caf\xE9 au lait\n", file->clean);
}

static void every_mistake_in_every_file_names_the_file_and_the_cause(void **state)
{
    (void)state;
    static const struct {
        retyping *retype;
        const char *cause;
    } mistakes[] = {
        {with_key_twice, "duplicate key 'format'; it is first set on line 1"},
        {with_tab_indent, "indent with spaces"},
        {with_alias_bomb, "more than the limit of 100000 values"},
        {with_deep_nesting, "nested deeper than the limit of 64"},
        {with_huge_comment, "larger than the limit of 1048576 bytes"},
        {as_utf_16_unmarked, "Save the file as UTF-8"},
        {with_latin_1, "Save the file as UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        for (size_t j = 0; j < COUNT_OF(mistakes); j++) {
            struct error error;
            assert_null(load_retyped(&files[i], mistakes[j].retype, &error));
            assert_mentions(error.text, files[i].path);
            assert_mentions(error.text, mistakes[j].cause);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_every_file_reads_like_the_clean_one),
        cmocka_unit_test(every_mistake_in_every_file_names_the_file_and_the_cause),
    };
    return cmocka_run_group_tests(tests, write_project, typed_files_leave);
}
