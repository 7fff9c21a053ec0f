/*
 * Hearing of changes to files. The kernel queues an event before the call that causes it returns.
 */
#include "runner/watch/file_events.h"
#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "runner/watch/inputs.h"
#include "tests/support/values.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct file_events *events;
static struct error error;
static json_t *heard; /* as keys, from the working folder */
static const char *folder_over_limit;

/* Stands in for the C library's, since the real limit is shared with the user's other programs. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int inotify_add_watch(int fd, const char *path, uint32_t mask)
{
    if (!text_is(basename(path), folder_over_limit))
        return (int)syscall(SYS_inotify_add_watch, fd, path, mask);
    errno = ENOSPC;
    return -1;
}

static const char *located(const char *path)
{
    return kept_text(inputs_locate(NULL, path));
}

static bool skips(void *owner, const char *folder)
{
    (void)owner;
    return text_is(basename(folder), "skipped");
}

static void hear(void *owner, const char *path, bool is_folder)
{
    (void)owner;
    const char *name = path + strlen(located(".")) + 1;
    json_object_set_new(heard, kept_text(text_format("%s%s", name, is_folder ? "/" : "")),
                        json_true());
}

static void make_folder(const char *path)
{
    assert_int_equal(mkdir(path, 0700), 0);
}

static void write_in_place(const char *path)
{
    FILE *file = must(fopen(path, "w"));
    fputs("text", file);
    assert_int_equal(fclose(file), 0);
}

static void move(const char *from, const char *to)
{
    assert_int_equal(rename(from, to), 0);
}

static void assert_heard(const char *expected)
{
    heard = kept(json_object());
    assert_true(file_events_read(events, &error));
    struct buffer names = {0};
    const char *name;
    const json_t *unused;
    json_object_foreach (heard, name, unused)
        buffer_printf(&names, "%s%s", names.size ? " " : "", name);
    assert_string_equal(kept_text(buffer_take(&names)), expected);
}

static int watch_project(void **state)
{
    (void)state;
    make_folder("project");
    make_folder("project/old");
    make_folder("project/skipped");
    events = must(file_events_new((struct file_listener){skips, hear, NULL}, &error));
    return !file_events_add_root(events, located("project"), &error);
}

static int remove_project(void **state)
{
    (void)state;
    file_events_free(events);
    folder_remove("project");
    folder_over_limit = NULL;
    return 0;
}

static void a_file_is_heard_however_it_is_saved(void **state)
{
    (void)state;
    write_in_place("project/old/a");
    write_in_place("project/skipped/a");
    write_in_place("outside");
    assert_heard("project/old/a");
    move("outside", "project/old/a");
    assert_heard("project/old/a");
    write_in_place("project/old/a");
    assert_heard("project/old/a");
    assert_int_equal(fclose(must(fopen("project/old/a", "r+"))), 0);
    assert_heard("");
    assert_int_equal(unlink("project/old/a"), 0);
    assert_heard("project/old/a");
}

static void a_new_folder_is_heard_with_what_it_holds_already(void **state)
{
    (void)state;
    make_folder("project/new");
    make_folder("project/new/skipped");
    make_folder("project/new/deep");
    write_in_place("project/new/skipped/a");
    write_in_place("project/new/deep/a");
    assert_heard("project/new/deep/a");
    write_in_place("project/new/deep/b");
    assert_heard("project/new/deep/b");
}

static void a_moved_folder_is_heard_under_its_new_name_or_not_at_all(void **state)
{
    (void)state;
    move("project/old", "project/new");
    assert_heard("project/old/");
    write_in_place("project/new/a");
    assert_heard("project/new/a");
    move("project/new", "away");
    assert_heard("project/new/");
    write_in_place("away/b");
    assert_heard("");
}

static void a_root_is_heard_through_folders_that_come_and_go(void **state)
{
    (void)state;
    assert_true(file_events_add_root(events, located("project/skipped/bin/server"), &error));
    make_folder("project/skipped/bin");
    for (int build = 0; build < 2; build++) {
        write_in_place("project/skipped/bin/server");
        write_in_place("project/skipped/bin/server.o");
        assert_heard("project/skipped/bin/server");
        folder_remove("project/skipped");
        assert_heard("project/skipped/bin/server");
        make_folder("project/skipped");
        make_folder("project/skipped/bin");
    }
}

static void the_limit_on_watches_is_an_error_that_says_what_to_do(void **state)
{
    (void)state;
    folder_over_limit = "one-too-many";
    make_folder("project/one-too-many");
    assert_false(file_events_read(events, &error));
    assert_mentions(error.text, "project/one-too-many: the system's limit on inotify watches");
    assert_mentions(error.text, "sysctl fs.inotify.max_user_watches=");
    assert_false(file_events_add_root(events, located("project/one-too-many/server"), &error));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, watch_project, remove_project)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_file_is_heard_however_it_is_saved),
        TEST(a_new_folder_is_heard_with_what_it_holds_already),
        TEST(a_moved_folder_is_heard_under_its_new_name_or_not_at_all),
        TEST(a_root_is_heard_through_folders_that_come_and_go),
        TEST(the_limit_on_watches_is_an_error_that_says_what_to_do),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
