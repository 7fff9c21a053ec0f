/* What a power cut can leave of a folder, after changes that are told to the disk and then made. */
#include "harness/world/disk.h"

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "tests/support/values.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX];
static struct disk *disk;

static const char *in_folder(const char *name)
{
    return kept_text(text_format("%s/%s", folder, name));
}

static void tell(struct step step, const char *name)
{
    snprintf(step.object, sizeof step.object, "%s", in_folder(name));
    step.thread = getpid();
    disk_note(disk, &step);
}

static void append_with(int flags, const char *name, const char *text)
{
    if (access(in_folder(name), F_OK) != 0 || flags & O_TRUNC)
        tell((struct step){.kind = STEP_CREATE}, name);
    int file = open(in_folder(name), O_WRONLY | O_CREAT | O_APPEND | flags, 0600);
    tell((struct step){.kind = STEP_WRITE, .descriptor = file}, name);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
}

static void append(const char *name, const char *text)
{
    append_with(0, name, text);
}

static void sync_file(const char *name)
{
    tell((struct step){.kind = STEP_SYNC, .syncs = SYNCS_OBJECT}, name);
}

static void move(const char *from, const char *to)
{
    struct step step = {.kind = STEP_RENAME};
    snprintf(step.source, sizeof step.source, "%s", in_folder(from));
    tell(step, to);
    assert_int_equal(rename(in_folder(from), in_folder(to)), 0);
}

/* Each file as name=contents, with a dot for a zero byte. */
static void describe_folder(struct buffer *text)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        struct buffer contents = {0};
        if (file_read(in_folder(entries[i]->d_name), 100, &contents, &(struct error){""})) {
            buffer_printf(text, " %s=", entries[i]->d_name);
            for (size_t at = 0; at < contents.size; at++)
                buffer_printf(text, "%c", contents.data[at] ? contents.data[at] : '.');
        }
        buffer_release(&contents);
        free(entries[i]);
    }
    free(entries);
}

/* What each loss leaves, in their order, of a folder that began with the file `old`. */
static const char *after_each_loss(void (*change)(void))
{
    struct buffer text = {0};
    for (size_t loss = 0, losses = 1; loss < losses; loss++) {
        assert_int_equal(mkdir("world", 0700), 0);
        assert_non_null(realpath("world", folder));
        typed_file("world/old", "a");
        disk = disk_watch(folder, &(struct error){""});
        change();
        losses = disk_count_losses(disk);
        if (losses) {
            free(disk_lose(disk, loss));
            buffer_printf(&text, "%s", loss ? " |" : "");
            describe_folder(&text);
        }
        assert_null(disk_trouble(disk));
        disk_free(disk);
        folder_remove(folder);
    }
    return kept_text(buffer_take(&text));
}

#define LOSSES(name, expected, changes)                                 \
    static void name##_changes(void)                                    \
    {                                                                   \
        changes;                                                        \
    }                                                                   \
    static void name(void **state)                                      \
    {                                                                   \
        (void)state;                                                    \
        assert_string_equal(after_each_loss(name##_changes), expected); \
    }

LOSSES(appended_data_is_lost_or_zeroed, " old=a | old=a..", append("old", "bc"))

LOSSES(a_sync_saves_only_what_came_before, " old=ab | old=ab.",
       (append("old", "b"), sync_file("old"), append("old", "c")))

LOSSES(a_write_with_o_dsync_is_safe, "", append_with(O_DSYNC, "old", "b"))

LOSSES(a_truncation_is_undone, " old=a", append_with(O_TRUNC, "old", "b"))

LOSSES(a_synced_file_can_lose_its_name, " old=a", (append("new", "b"), sync_file("new")))

LOSSES(a_synced_name_can_lose_its_data, " new= old=a | new=. old=a",
       (append("new", "b"), sync_file(".")))

LOSSES(a_careless_replacement_can_leave_an_empty_file, " old=a | old=a | old= | old=.",
       (append("draft", "b"), move("draft", "old")))

LOSSES(a_careful_replacement_is_safe, "",
       (append("draft", "b"), sync_file("draft"), move("draft", "old"), sync_file(".")))

LOSSES(two_replacements_are_undone_in_turn, " old=a | old=b | old=c",
       (append_with(O_DSYNC, "draft", "b"), move("draft", "old"),
        append_with(O_DSYNC, "draft", "c"), move("draft", "old")))

LOSSES(a_rename_is_undone_whole, " old=a", move("old", "new"))

LOSSES(each_of_three_names_is_lost_alone_and_kept_alone,
       " old=a | old=a x= y= | old=a x= z= | old=a y= z= | old=a z= | old=a y= | old=a x=",
       (append("x", ""), append("y", ""), append("z", "")))

LOSSES(a_file_that_is_removed_again_is_nothing_to_lose, "",
       (append("new", "b"), tell((struct step){.kind = STEP_REMOVE}, "new"),
        unlink(in_folder("new"))))

LOSSES(a_sync_of_everything_saves_everything, "",
       (append("new", "b"),
        tell((struct step){.kind = STEP_SYNC, .syncs = SYNCS_EVERYTHING}, "..")))

LOSSES(what_is_outside_the_folder_is_left_alone, "", append("../outside", "b"))

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(appended_data_is_lost_or_zeroed),
        cmocka_unit_test(a_sync_saves_only_what_came_before),
        cmocka_unit_test(a_write_with_o_dsync_is_safe),
        cmocka_unit_test(a_truncation_is_undone),
        cmocka_unit_test(a_synced_file_can_lose_its_name),
        cmocka_unit_test(a_synced_name_can_lose_its_data),
        cmocka_unit_test(a_careless_replacement_can_leave_an_empty_file),
        cmocka_unit_test(a_careful_replacement_is_safe),
        cmocka_unit_test(two_replacements_are_undone_in_turn),
        cmocka_unit_test(a_rename_is_undone_whole),
        cmocka_unit_test(each_of_three_names_is_lost_alone_and_kept_alone),
        cmocka_unit_test(a_file_that_is_removed_again_is_nothing_to_lose),
        cmocka_unit_test(a_sync_of_everything_saves_everything),
        cmocka_unit_test(what_is_outside_the_folder_is_left_alone),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
