#include "harness/process/secrets.h"
#include "harness/base/json.h"
#include "harness/process/log.h"
#include "tests/support/typed_files.h"

#include <stdlib.h>
#include <string.h>

static int guard_a_target(void **state)
{
    (void)state;
    setenv("PLANTED", "p@ss/\"word", 1);
    json_t *settings =
        json_loads("{\"tenants\": [\"Bearer one\", \"Bearer {{bob}}\", {\"id\": \"replay\"}],"
                   " \"server\": {\"run\": \"serve {{env.PLANTED}}\", \"env\": {\"API_KEY\": "
                   "\"k-1234567890\"}},"
                   " \"key\": {\"header\": \"Idempotency-Key\"},"
                   " \"setup\": [{\"capture\": {\"jwt\": \"/jwt\", \"token\": \"/the/token\"}}]}",
                   0, NULL);
    secrets_guard(settings);
    json_decref(settings);
    return 0;
}

static void assert_masks(const char *text, const char *expected)
{
    struct buffer buffer = {0};
    buffer_printf(&buffer, "%s", text);
    secrets_mask(&buffer);
    assert_string_equal(buffer_text(&buffer), expected);
    buffer_release(&buffer);
}

static void each_source_has_its_label(void **state)
{
    (void)state;
    secrets_notice("bob", "bobs-token");
    secrets_notice("jwt", "e30.e30.sig");
    secrets_notice("id", "note-12345");
    assert_masks("Bearer one, bobs-token, e30.e30.sig, k-1234567890, note-12345",
                 "[tenant 1], [tenant 2], {{jwt}}, [masked], note-12345");
}

static void other_spellings_and_stumps_are_found(void **state)
{
    (void)state;
    assert_masks("p%40ss%2F%22word p@ss/\\\"word", "{{env.PLANTED}} {{env.PLANTED}}");
    assert_masks("got k-1234567…", "got [masked]…");
    assert_masks("Set-Cookie: sid=abc; Path=/\nnext", "Set-Cookie: [masked]\nnext");
}

static void ordinary_words_stay(void **state)
{
    (void)state;
    static const char text[] = "one key, Idempotency-Key: 7f, /the/token, k-1234567 apart";
    assert_masks(text, text);
    json_t *result = json_pack("{ssss}", "id", "replay", "reason", "as replay");
    secrets_mask_result(result);
    assert_value_is(result, "{id: replay, reason: 'as [tenant 3]'}");
    json_decref(result);
}

static void a_quotation_never_starts_inside_a_secret(void **state)
{
    (void)state;
    for (int padding = 2030; padding < 2050; padding++) {
        struct buffer message = {0};
        char *log = text_format("k-1234567890%*s", padding, "");
        quote_last_lines(log, strlen(log), &message);
        assert_null(strstr(message.data, "890"));
        free(log);
        buffer_release(&message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_source_has_its_label),
        cmocka_unit_test(other_spellings_and_stumps_are_found),
        cmocka_unit_test(ordinary_words_stay),
        cmocka_unit_test(a_quotation_never_starts_inside_a_secret),
    };
    return cmocka_run_group_tests(tests, guard_a_target, NULL);
}
