/* A JSON pointer, a NUL and a document: what is put there is found there, and can be removed. */
#include "harness/base/json.h"
#include "tests/fuzz/fuzzers.h"

#include <stdlib.h>
#include <string.h>

static void check_token(const char *token)
{
    char *pointer = pointer_join("", token);
    const char *rest = pointer;
    char *taken = pointer_take(&rest);
    REQUIRE(text_is(taken, token) && !*rest);
    free(taken);
    free(pointer);
}

void fuzz_pointer(const struct buffer *input)
{
    const char *pointer = buffer_text(input);
    check_token(pointer);
    json_t *root = json_loads(fuzz_second_text(input), 0, NULL);
    json_t *value = json_object();
    bool was_there = *pointer && json_at(root, pointer);
    bool is_put = json_put_at(root, pointer, json_incref(value));
    REQUIRE(is_put || !was_there);
    bool may_be_appended = text_is(strrchr(pointer, '/'), "/-");
    REQUIRE(may_be_appended || is_put == (json_at(root, pointer) == value));
    json_remove_at(root, pointer);
    REQUIRE(json_at(root, pointer) != value);
    json_decref(value);
    json_decref(root);
}
