/* The store protocol: any body crosses unchanged, and a record that is read is written alike. */
#include "harness/store/wire.h"
#include "harness/base/json.h"
#include "tests/fuzz/fuzzers.h"

static void check_body(const struct buffer *input)
{
    struct error error;
    struct idemrig_answer received;
    json_t *json = answer_to_json(&(struct idemrig_answer){201, NULL, input->data, input->size});
    REQUIRE(answer_from_json(json, &received, &error));
    REQUIRE(buffers_are_equal(input, &(struct buffer){received.body, received.body_size, 0}));
    answer_release_parts(&received);
    json_decref(json);
}

static void check_record(const json_t *json)
{
    static const char *const parts[] = {
        "/state", "/token", "/note", "/answer/status", "/answer/headers", "/answer/body", NULL};
    struct error error = {""};
    struct idemrig_record record = {0};
    bool is_read = record_from_json(json, &record, &error);
    REQUIRE(is_read || *error.text);
    json_t *written = is_read ? record_to_json(&record) : NULL;
    for (const char *const *part = parts; *part; part++)
        if (json_at(written, *part))
            REQUIRE(json_equal(json_at(written, *part), json_at(json, *part)));
    json_decref(written);
    record_release_parts(&record);
}

void fuzz_wire(const struct buffer *input)
{
    check_body(input);
    json_t *json = json_loadb(buffer_text(input), input->size, 0, NULL);
    check_record(json);
    json_decref(json);
}
