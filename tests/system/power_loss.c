/* A power cut takes away what was not synced, and nothing else. */
#include "tests/support/system_targets.h"

#define ON_DISK ON_NOTES SERVER("disks.py", "")
#define ON_SQLITE(mode) ON_NOTES SERVER("tables.py", "SYNCHRONOUS: FULL, JOURNAL_MODE: " mode)

static const struct run *cut_power(const char *yaml, const char *traits)
{
    return RUN(.yaml = yaml, .traits = traits, .only = "power-loss");
}

static void a_key_must_be_synced_as_its_data_is(void **state)
{
    (void)state;
    const struct run *run = cut_power(ON_DISK, "LeavesKeysUnsynced");
    assert_caught(run, "power-loss", "at-most-once");
    assert_printed(run, "gone: the data of keys.jsonl");
    assert_withstood(cut_power(ON_DISK, "KeyLog"), "power-loss");
}

static void a_jump_that_cuts_a_start_short_is_no_crash(void **state)
{
    (void)state;
    assert_withstood(cut_power(ON_DISK, "StartsAgainstADeadline"), "power-loss");
    assert_withstood(cut_power(ON_DISK, "GivesUpSlowly"), "power-loss");
}

static void a_new_file_needs_its_folder_synced(void **state)
{
    (void)state;
    const struct run *run = cut_power(ON_DISK, "LeavesFolderUnsynced");
    assert_caught(run, "power-loss", "at-most-once");
    assert_printed(run, "gone: the name claims/");
    assert_withstood(cut_power(ON_DISK, "ClaimFiles"), "power-loss");
}

static void a_rename_does_not_sync_the_data(void **state)
{
    (void)state;
    const struct run *run = cut_power(ON_DISK, "RenamesUnsyncedData");
    assert_caught(run, "power-loss", "success-applied");
    assert_printed(run, "gone: the data of notes.");
    assert_withstood(cut_power(ON_DISK, "Snapshots"), "power-loss");
}

static void a_write_with_o_dsync_is_safe(void **state)
{
    (void)state;
    assert_withstood(cut_power(ON_DISK, "OpensWithDsync"), "power-loss");
}

static void a_server_that_syncs_nothing_promises_nothing(void **state)
{
    (void)state;
    const struct run *run = cut_power(ON_DISK, "SyncsNothing");
    assert_verdict(run, "skip", "power-loss");
    assert_says(run, "power-loss", "code", "no-window");
}

static void sqlite_is_safe_over_one_connection(void **state)
{
    (void)state;
    assert_withstood(cut_power(ON_SQLITE("WAL"), ""), "power-loss");
    assert_withstood(cut_power(ON_SQLITE("DELETE"), ""), "power-loss");
}

static void sqlite_is_safe_over_a_connection_for_each_request(void **state)
{
    (void)state;
    assert_withstood(cut_power(ON_SQLITE("WAL"), "ConnectsForEachRequest"), "power-loss");
    assert_withstood(cut_power(ON_SQLITE("DELETE"), "ConnectsForEachRequest"), "power-loss");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_must_be_synced_as_its_data_is),
        cmocka_unit_test(a_jump_that_cuts_a_start_short_is_no_crash),
        cmocka_unit_test(a_new_file_needs_its_folder_synced),
        cmocka_unit_test(a_rename_does_not_sync_the_data),
        cmocka_unit_test(a_write_with_o_dsync_is_safe),
        cmocka_unit_test(a_server_that_syncs_nothing_promises_nothing),
        cmocka_unit_test(sqlite_is_safe_over_one_connection),
        cmocka_unit_test(sqlite_is_safe_over_a_connection_for_each_request),
    };
    return RUN_SYSTEM_TESTS(tests);
}
