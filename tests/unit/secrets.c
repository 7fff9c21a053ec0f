#include "harness/process/secrets.h"
#include "harness/base/base64.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/process/log.h"
#include "tests/support/typed_files.h"
#include "tests/support/values.h"

#include <stdlib.h>
#include <string.h>

static int guard_a_target(void **state)
{
    (void)state;
    setenv("PLANTED", "p@ss/\"word", 1);
    setenv("MAILER_TOKEN", "inherited-one", 1);
    setenv("QUEUE_URL", "amqp://:inherited%40two@queue/", 1);
    setenv("SSH_AUTH_SOCK", "/tmp/ssh-Xk29/agent.411", 1);
    setenv("XDG_SESSION_TYPE", "wayland", 1);
    setenv("SMS", "6d1f09c47be2a385", 1);
    setenv("GIT_COMMIT", "a385c47be26d1f09", 1);
    setenv("POSTGRES_PASSWORD", "postgres", 1);
    json_t *settings =
        json_loads("{\"tenants\": [\"Bearer one\", \"Bearer {{bob}}\", {\"id\": \"replay\"}],"
                   " \"server\": {\"run\": \"serve {{env.PLANTED}}\", \"env\": {\"API_KEY\": "
                   "\"k-1234567890\"}},"
                   " \"key\": {\"header\": \"X-Retry-Token\"},"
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

static void the_inherited_environment_is_known(void **state)
{
    (void)state;
    assert_masks("inherited-one inherited@two 6d1f09c47be2a385",
                 "{{env.MAILER_TOKEN}} [masked] {{env.SMS}}");
    static const char open[] = "/tmp/ssh-Xk29/agent.411 wayland a385c47be26d1f09 write to postgres";
    assert_masks(open, open);
}

static void a_secret_is_found_inside_base64(void **state)
{
    (void)state;
    static const char *const texts[] = {"inherited-one", "a:inherited-one", ":inherited-one!!"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct buffer text = {0};
        buffer_printf(&text, "%s", kept_text(base64_encode(texts[i], strlen(texts[i]))));
        secrets_mask(&text);
        assert_mentions(buffer_text(&text), "{{env.MAILER_TOKEN}}");
        buffer_release(&text);
    }
}

/* In each text, <<...>> marks what must be masked. All else must stay. */
static void credentials_show_by_their_surroundings(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "pg://app:<<pw>>@db:5432/app and redis://:<<p@ss>>@cache, mq://u:<<p/w>>@mq",
        "http://h:80/a@b",
        "https://<<0a1b2c3d4e5f67>>@errors.test/1 ssh://git@host app:<<pw1>>@tcp(db)/app",
        "cannot reach pg://app:<<hunt>>…",
        "GET /n?page=2&api_key=<<a%2Fb>>&key=7f3a HTTP/1.1",
        "201 {\"id\":7,\"intent\":{\"client_secret\":\"<<a \\\"b>>\"},\"token_type\":\"bearer\"}",
        "201 {\"client_secret\":\"<<pi_1_se>>…, then 201 {\"id\":8}",
        "\"{\\\"password\\\":\\\"<<a b>>\\\",\\\"n\\\":1}\"",
        "{\"secrets\": <<[\"a\", {\"b\": 2}]>>, \"n\": 1}",
        "{ user: 'ann', apiKey: '<<abc>>' } [(b'x-api-key', b'<<abc>>')] :secret => \"<<abc>>\"",
        "password=<<letmein>> user=ann, db password: <<letmein>>\nsecret: <<abcdef>> n: 1",
        "Config{Token:<<abc1>> Port:80} Login(secret=<<a,b>>) <password><<a b>></password>",
        "Server=db;Pwd=<<abc>>;Database=app --api-key <<abc>> --port 80",
        "\033[1mtoken\033[0m=<<abc>> \033[32msecret=<<abc>>",
        "Authorization: Bearer <<abc>>\nCookie: <<a=1; b=2>>\nsent Bearer <<Zk3mQ9xLp2Vt>>",
        "paid with <<sk_live_madeup>>, <<eyJhbGciOiJub25lIn0.e30.c2ln>>. as <<eyJhbGciOiJ>>…",
        "<<-----BEGIN EC PRIVATE KEY-----\nbWFkZSB1cA==\n-----END EC PRIVATE KEY----->>\nnext",
        "api key: <<abc>>, claim token: abc, stored key: abc, idem_key=abc, INFO:auth:started",
        "using token <<5be07c19d3a8f4>>. The API key is <<e4a19c07b2d5f8>>; a token expired",
        "{\"db\":\"pg:\\/\\/u:<<pw>>@h\",\"secret\":\n  \"<<abc>>\"} ?to=%3Ftoken%3D<<abc>>",
        "token = ? AND (secret = $4), {token: ?}, token=<<?abc>>, password=<<$1$salt>>",
        "bad token: signature has expired, token: null, token=7, TOKEN= run, SECRET=$SECRET",
        "X-Retry-Token: 7f3a41d07ab35e86 idempotency_key=7f3a41d07ab35e86 order_id=9f2c41d07ab3",
        "at login (/app/auth.js:12:3) key_file=/etc/k.pem secret: /run/secrets/db task-1 ",
        "Basic idea",
        "headers: {Authorization: \"Bearer {{ann}}\"}, capture: {token: /token}",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct buffer text = {0}, expected = {0};
        const char *rest = texts[i];
        for (const char *open; (open = strstr(rest, "<<"));) {
            const char *close = strstr(open, ">>");
            buffer_printf(&text, "%.*s%.*s", (int)(open - rest), rest, (int)(close - open - 2),
                          open + 2);
            buffer_printf(&expected, "%.*s[masked]", (int)(open - rest), rest);
            rest = close + 2;
        }
        buffer_printf(&text, "%s", rest);
        buffer_printf(&expected, "%s", rest);
        assert_masks(text.data, expected.data);
        buffer_release(&text);
        buffer_release(&expected);
    }
}

static void a_token_that_was_named_once_is_masked_without_its_name(void **state)
{
    (void)state;
    assert_masks("issued 51c0ffee9d2a77, as refresh_token=51c0ffee9d2a77",
                 "issued [masked], as refresh_token=[masked]");
}

static void every_member_is_masked_but_those_that_programs_compare(void **state)
{
    (void)state;
    json_t *reply = json_deep_copy(yaml("{result: {code: replay, anything: [{new: inherited-one}]},"
                                        " facts: {path: [{peer: replay, name: replay}]}}"));
    secrets_mask_result(reply);
    assert_value_is(reply, "{result: {code: replay, anything: [{new: '{{env.MAILER_TOKEN}}'}]},"
                           " facts: {path: [{peer: replay, name: '[tenant 3]'}]}}");
    json_decref(reply);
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
        cmocka_unit_test(the_inherited_environment_is_known),
        cmocka_unit_test(a_secret_is_found_inside_base64),
        cmocka_unit_test(credentials_show_by_their_surroundings),
        cmocka_unit_test(a_token_that_was_named_once_is_masked_without_its_name),
        cmocka_unit_test(every_member_is_masked_but_those_that_programs_compare),
        cmocka_unit_test(a_quotation_never_starts_inside_a_secret),
    };
    return cmocka_run_group_tests(tests, guard_a_target, NULL);
}
