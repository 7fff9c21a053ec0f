/* Whose a new file is, when the workers of a run make files in one folder. */
#include "harness/supervisor/guarding.h"
#include "tests/support/offspring.h"
#include "tests/support/typed_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void (*before_listing)(void);

/* In place of the C library's, so that a test can act just as the guard lists a folder. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): its names are reserved. */
DIR *opendir(const char *path)
{
    void (*act)(void) = before_listing;
    before_listing = NULL;
    if (act)
        act();
    return fdopendir(open(path, O_RDONLY | O_DIRECTORY));
}

/* Asks as a worker that has seen nothing yet, and is about to make that file. */
static enum owner owner_of_new(const char *name)
{
    struct guard *guard = guard_new();
    guard->project = get_current_dir_name();
    guard->scratch = text_format("%s/scratch", guard->project);
    ledger_open(&guard->ledger, guard->scratch);
    char *path = text_format("%s/%s", guard->project, name);
    enum owner owner = ownership_find(guard, getpid(), path, TO_MAKE);
    free(path);
    guard_free(guard);
    return owner;
}

static void make_record_as_another_worker(void)
{
    assert_int_equal(owner_of_new("ours/record-1"), MADE_BY_RUN);
    typed_file("ours/record-1", "data");
}

static void a_record_that_another_worker_has_just_made_is_not_the_users(void **state)
{
    (void)state;
    offspring_run("mkdir scratch ours theirs");
    before_listing = make_record_as_another_worker;
    assert_int_equal(owner_of_new("ours/record-2"), MADE_BY_RUN);
    assert_null(before_listing);

    typed_file("theirs/record-1", "data");
    assert_int_equal(owner_of_new("theirs/record-2"), JOINS_USERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_that_another_worker_has_just_made_is_not_the_users),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
