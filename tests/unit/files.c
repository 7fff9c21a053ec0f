#include "harness/base/files.h"
#include "tests/support/typed_files.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void reads_up_to_a_limit(void **state)
{
    (void)state;
    struct error error;
    struct buffer contents = {0};
    typed_file("five", "12345");
    assert_true(file_read("five", 5, &contents, &error));
    assert_string_equal(buffer_text(&contents), "12345");
    assert_false(file_read("five", 4, &contents, &error));
    assert_int_equal(errno, EFBIG);
    assert_false(file_read("absent", 4, &contents, &error));
    assert_int_equal(errno, ENOENT);
    assert_false(file_read(".", 4, &contents, &error));
    assert_mentions(error.text, "Is a directory");
    buffer_release(&contents);
}

static void replacing_keeps_the_mode(void **state)
{
    (void)state;
    struct error error;
    struct stat status;
    typed_file("script", "old");
    assert_int_equal(chmod("script", 0750), 0);
    assert_true(file_replace("script", "newer", 5, &error));
    assert_int_equal(stat("script", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0750);
    assert_int_equal(status.st_size, 5);
    assert_false(file_replace("absent/file", "", 0, &error));
    assert_mentions(error.text, "cannot write absent/file");
}

static void removal_follows_no_link(void **state)
{
    (void)state;
    assert_int_equal(mkdir("kept", 0700) | mkdir("doomed", 0700) | mkdir("doomed/inner", 0700), 0);
    typed_file("kept/file", "");
    typed_file("doomed/inner/file", "");
    assert_int_equal(symlink("../kept", "doomed/link") | chmod("doomed/inner", 0), 0);
    folder_remove("doomed");
    assert_int_equal(access("doomed", F_OK), -1);
    assert_int_equal(access("kept/file", F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_up_to_a_limit),
        cmocka_unit_test(replacing_keeps_the_mode),
        cmocka_unit_test(removal_follows_no_link),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
