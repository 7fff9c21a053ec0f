/* Copying between a struct and a JSON object. */
#include "harness/base/record.h"
#include "tests/support/values.h"

struct sample {
    bool flag;
    int64_t number;
    const char *text;
    const char *word;
    const json_t *data;
};

static const struct field fields[] = {
    FIELD(struct sample, flag), FIELD_AS("count", struct sample, number),
    FIELD(struct sample, text), FIELD_OF(field_word, struct sample, word),
    FIELD(struct sample, data), {0},
};

static void a_record_comes_back_as_it_was_read(void **state)
{
    (void)state;
    const char *whole = "{flag: true, count: -7, text: a, word: b, data: [1]}";
    struct sample sample = {0};
    record_read(fields, yaml(whole), &sample);
    assert_int_equal(sample.number, -7);
    assert_ptr_equal(sample.word, text_intern("b"));
    assert_value_is(kept(record_write(fields, &sample)), whole);
}

static void what_is_not_set_is_neither_written_nor_overwritten(void **state)
{
    (void)state;
    struct sample sample = {.number = 3, .flag = true};
    record_read(fields, yaml("{flag: false, other: 1}"), &sample);
    assert_value_is(kept(record_write(fields, &sample)), "count: 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_comes_back_as_it_was_read),
        cmocka_unit_test(what_is_not_set_is_neither_written_nor_overwritten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
