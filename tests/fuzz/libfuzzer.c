/* libFuzzer's way in. IDEMRIG_FUZZER names the fuzzer. */
#include "harness/base/memory.h"
#include "tests/fuzz/fuzzers.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct fuzzer *fuzzer = fuzzers;
    while (fuzzer->name && !text_is(fuzzer->name, getenv("IDEMRIG_FUZZER")))
        fuzzer++;
    REQUIRE(fuzzer->name);
    struct buffer input = {0};
    buffer_add(&input, data, size);
    /* With no room to spare, so that a read past the NUL is seen. */
    input.capacity = size + 1;
    input.data = must(realloc(input.data, input.capacity));
    fuzzer->run(&input);
    buffer_release(&input);
    return 0;
}
