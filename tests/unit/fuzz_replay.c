/* Runs each fuzzer on its corpus, and then on seeded mutations of it. */
#include "harness/base/files.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "tests/fuzz/fuzzers.h"
#include "tests/support/chance.h"
#include "tests/support/values.h"

#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>

enum { INPUT_LIMIT = 512, MOST_EDITS = 3, MOST_FUZZERS = 32 };

static struct buffer input;
static const char *origin;

void fuzz_fail(const char *file, int line, const char *condition)
{
    struct buffer shown = {0};
    for (size_t i = 0; i < input.size; i++) {
        unsigned char byte = (unsigned char)input.data[i];
        buffer_printf(&shown, isprint(byte) && byte != '\\' ? "%c" : "\\%03o", byte);
    }
    fail_msg("%s:%d: this does not hold: %s\n%s: %s", file, line, condition, origin,
             kept_text(buffer_take(&shown)));
    abort();
}

/* Replaces a few bytes, or none, by a random one, by nothing or by a stretch of `donor`. */
static void edit(const struct buffer *donor)
{
    size_t at = (size_t)chance_below(input.size + 1);
    size_t left = input.size - at;
    size_t cut = (size_t)chance_below((left < 4 ? left : 4) + 1);
    size_t from = (size_t)chance_below(donor->size + 1);
    struct buffer edited = {0};
    buffer_add(&edited, buffer_text(&input), at);
    if (chance_one_in(3))
        buffer_add(&edited, &(unsigned char){(unsigned char)chance_below(UCHAR_MAX + 1)}, 1);
    else if (chance_one_in(2))
        buffer_add(&edited, buffer_text(donor) + from,
                   (size_t)chance_below(donor->size - from + 1));
    buffer_add(&edited, buffer_text(&input) + at + cut, left - cut);
    buffer_release(&input);
    input = edited;
}

static void start_from(const struct buffer *sample)
{
    buffer_release(&input);
    buffer_add(&input, buffer_text(sample), sample->size);
}

static void free_sample(void *sample)
{
    buffer_release(sample);
    free(sample);
}

static void replay(void **state)
{
    const struct fuzzer *fuzzer = *state;
    struct list corpus = {0};
    glob_t files;
    assert_int_equal(
        glob(kept_text(text_format("tests/fuzz/corpus/%s/*", fuzzer->name)), 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct error error;
        origin = files.gl_pathv[i];
        list_append(&corpus, allocate(sizeof(struct buffer)));
        if (!file_read(origin, INPUT_LIMIT, list_last(&corpus), &error))
            fail_msg("%s", error.text);
        start_from(list_last(&corpus));
        fuzzer->run(&input);
    }
    for (size_t number = 0; corpus.count && number < chance_cases(fuzzer->replays); number++) {
        chance_begin(fuzzer->name, number);
        origin = chance_label();
        start_from(corpus.items[chance_below(corpus.count)]);
        for (int left = 1 + chance_below(MOST_EDITS); left; left--)
            edit(corpus.items[chance_below(corpus.count)]);
        if (input.size <= INPUT_LIMIT)
            fuzzer->run(&input);
    }
    list_release(&corpus, free_sample);
    globfree(&files);
}

int main(void)
{
    struct CMUnitTest tests[MOST_FUZZERS] = {0};
    size_t count = 0;
    for (const struct fuzzer *fuzzer = fuzzers; fuzzer->name; fuzzer++)
        tests[count++] = (struct CMUnitTest){fuzzer->name, replay, .initial_state = (void *)fuzzer};
    return _cmocka_run_group_tests("fuzzers", tests, count, NULL, NULL);
}
