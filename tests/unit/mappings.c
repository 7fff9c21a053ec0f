#include "harness/world/mappings.h"
#include "tests/support/supervised.h"

#include <stdlib.h>
#include <string.h>

static const char *subject;
static bool passes_next_turn;

static enum step_fate hold_at_turns(void *context, struct process_tree *tree,
                                    const struct step *step)
{
    (void)context;
    (void)tree;
    if (step->kind != STEP_WRITE || !text_is(basename(step->object), "turn"))
        return STEP_GOES;
    bool passes = passes_next_turn;
    passes_next_turn = false;
    return passes ? STEP_GOES : STEP_IS_HELD;
}

/* The last part of the store's name after some writes in this way, or "none". */
static const char *store_after(int writes, const char *way)
{
    const char *command = kept_text(text_format("/usr/bin/python3 -BS '%s' %s", subject, way));
    struct process_tree *tree = supervised_start(command, NULL, STEP_GOES);
    tree->watcher = hold_at_turns;
    supervised_await_hold();
    struct mappings *mappings = mappings_new();
    for (int turn = 0; turn < writes; turn++) {
        mappings_note_before(mappings, tree);
        passes_next_turn = true;
        process_tree_release(tree);
        supervised_await_hold();
        mappings_note_after(mappings, tree, kept_text(text_format("key-%d-of-the-test", turn)),
                            kept_text(text_format("marker-%d-of-the-test", turn)));
    }
    struct list written = {0};
    char *notes = realpath("work/notes", NULL);
    list_append(&written, notes);
    const char *store = mappings_find_store(mappings, &written);
    const char *name = kept_text(text_copy(store ? basename(store) : "none"));
    list_release(&written, free);
    mappings_free(mappings);
    return name;
}

static void a_store_is_known_by_the_keys_or_markers_in_it(void **state)
{
    (void)state;
    assert_string_equal(store_after(2, "markers_over_old_data"), "store");
    assert_string_equal(store_after(3, "file_for_each_key"), "store2");
}

static void a_store_of_hashes_is_found_wherever_it_is_mapped(void **state)
{
    (void)state;
    assert_string_equal(store_after(3, "hashes_in_sparse_file"), "store");
    assert_string_equal(store_after(3, "hashes_in_removed_file"), "store (deleted)");
    assert_string_equal(store_after(3, "hashes_in_copied_pages"), "store");
    assert_string_equal(store_after(3, "hashes_in_passing_mappings"), "store");
    assert_string_equal(store_after(2, "hashes_in_worker"), "store");
    assert_string_equal(store_after(3, "hashes_from_passing_children"), "anonymous shared memory");
}

static void bookkeeping_is_no_store(void **state)
{
    (void)state;
    for (int writes = 2; writes <= 3; writes++) {
        assert_string_equal(store_after(writes, "metrics"), "none");
        assert_string_equal(store_after(writes, "scoreboard"), "none");
        assert_string_equal(store_after(writes, "sqlite_index"), "none");
    }
}

static void a_file_that_system_calls_write_is_not_named(void **state)
{
    (void)state;
    assert_string_equal(store_after(3, "mirror"), "none");
}

static void one_write_shows_nothing(void **state)
{
    (void)state;
    assert_string_equal(store_after(1, "metrics"), "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_is_known_by_the_keys_or_markers_in_it),
        cmocka_unit_test(a_store_of_hashes_is_found_wherever_it_is_mapped),
        cmocka_unit_test(bookkeeping_is_no_store),
        cmocka_unit_test(a_file_that_system_calls_write_is_not_named),
        cmocka_unit_test(one_write_shows_nothing),
    };
    subject = kept_text(realpath("tests/subjects/mapped.py", NULL));
    return cmocka_run_group_tests(tests, supervised_enter, supervised_leave);
}
