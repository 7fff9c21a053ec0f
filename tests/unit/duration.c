#include "harness/base/duration.h"
#include "harness/base/memory.h"
#include "tests/support/typed_files.h"

static void reads_what_people_write(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t milliseconds;
    } cases[] = {
        {"250ms", 250},    {"60s", 60000},         {" 60 s ", 60000},
        {"1.5m", 90000},   {"1h30m", 5400000},     {"1h 30m", 5400000},
        {"7d", 604800000}, {"24 hours", 86400000}, {"0.29s", 290},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t milliseconds = 0;
        assert_true(duration_parse(cases[i].text, &milliseconds));
        assert_int_equal(milliseconds, cases[i].milliseconds);
    }
}

static void refuses_what_is_ambiguous_or_absurd(void **state)
{
    (void)state;
    static const char *const cases[] = {NULL,
                                        "",
                                        "60",
                                        "s",
                                        "-1s",
                                        "1e3s",
                                        "1,5s",
                                        "1.s",
                                        "1M",
                                        "1h30",
                                        "0x1d",
                                        "infs",
                                        "99999999999999999999d"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t milliseconds = 0;
        assert_false(duration_parse(cases[i], &milliseconds));
    }
}

static void rounds_for_reading(void **state)
{
    (void)state;
    static const struct {
        int64_t milliseconds;
        const char *text;
    } cases[] = {
        {250, "250ms"},  {1500, "1.5s"},       {9990, "10s"},
        {68000, "68s"},  {300000, "5m"},       {332000, "5m32s"},
        {7199999, "2h"}, {95042000, "26h24m"}, {2592000000, "30d"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(duration_format(cases[i].milliseconds).text, cases[i].text);
}

static void reads_back_what_it_prints(void **state)
{
    (void)state;
    for (int64_t span = 1; span < 1000000000000; span += span / 7 + 1) {
        int64_t read = 0;
        assert_true(duration_parse(duration_format(span).text, &read));
        assert_in_range(read, span - span / 19, span + span / 19);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_people_write),
        cmocka_unit_test(refuses_what_is_ambiguous_or_absurd),
        cmocka_unit_test(rounds_for_reading),
        cmocka_unit_test(reads_back_what_it_prints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
