/* Writes to a client that is not idemrig, of which only the bytes are known. */
#include "harness/drivers/connections.h"

#include "tests/support/values.h"

#include <string.h>

#define SETTINGS         \
    "\0\0\6\4\0\0\0\0\0" \
    "\0\3\0\0\0\144"
#define ACKNOWLEDGEMENT "\0\0\0\4\1\0\0\0\0"
#define WINDOW_UPDATE     \
    "\0\0\4\10\0\0\0\0\1" \
    "\0\0\0\1"
#define HEADERS          \
    "\0\0\1\1\4\0\0\0\1" \
    "\210"
#define LAST_DATA "\0\0\0\0\1\0\0\0\1"

#define IS_ANSWER(bytes) is_answer(bytes, sizeof(bytes) - 1)

static bool is_answer(const char *bytes, size_t size)
{
    static struct step step;
    memcpy(step.payload, bytes, size);
    step.payload_size = size;
    return connections_carry_answer(&(struct connections){0}, 80, &step);
}

static void control_frames_alone_are_no_answer(void **state)
{
    (void)state;
    assert_false(IS_ANSWER(ACKNOWLEDGEMENT));
    assert_false(IS_ANSWER(SETTINGS WINDOW_UPDATE ACKNOWLEDGEMENT));
    assert_true(IS_ANSWER(ACKNOWLEDGEMENT HEADERS));
    assert_true(IS_ANSWER(HEADERS WINDOW_UPDATE));
    assert_true(IS_ANSWER(LAST_DATA));
}

static void what_only_looks_like_a_frame_is_an_answer(void **state)
{
    (void)state;
    assert_true(IS_ANSWER("HTTP/1.1 204 No Content\r\n\r\n"));
    assert_true(IS_ANSWER(WINDOW_UPDATE "}"));
    assert_true(is_answer(WINDOW_UPDATE, sizeof WINDOW_UPDATE - 2));
    assert_true(IS_ANSWER("\0\0\1\10\0\0\0\0\1"
                          "\0"));
    assert_true(IS_ANSWER(""));
}

static void only_the_open_part_of_tls_is_known(void **state)
{
    (void)state;
    assert_false(IS_ANSWER("\26\3\3\0\1"
                           "\2"));
    assert_true(IS_ANSWER("\27\3\3\0\1"
                          "\2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_frames_alone_are_no_answer),
        cmocka_unit_test(what_only_looks_like_a_frame_is_an_answer),
        cmocka_unit_test(only_the_open_part_of_tls_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
