/* Which names and values are taken for credentials, and which must not be. */
#include "harness/input/credentials.h"
#include "harness/base/memory.h"
#include "tests/support/values.h"

#include <stdlib.h>
#include <string.h>

static void assert_names(const char *names, bool are_credentials)
{
    char *copy = text_copy(names);
    for (char *rest = copy; rest;) {
        const char *name = strsep(&rest, " ");
        if (name_is_credential(name) != are_credentials)
            fail_msg("%s is misjudged", name);
    }
    free(copy);
}

static void a_name_is_read_word_by_word(void **state)
{
    (void)state;
    assert_names("Authorization Cookie Set-Cookie X-Api-Key apiKey APIKey apikey STRIPE_KEY "
                 "client_secret PGPASSWORD DB_PASS MYSQL_PWD X-Amz-Signature accessToken sid "
                 "JSESSIONID session_id X-Auth SECRET_KEY_BASE GITHUB_TOKEN_2 private_key_pem",
                 true);
    assert_names("author GIT_AUTHOR_NAME monkey key Idempotency-Key idempotencyKey op_key "
                 "ClientToken nextPageToken fencing_token cache_key PATH HOME PWD OLDPWD "
                 "SSH_AUTH_SOCK XDG_SESSION_ID XDG_SESSION_CLASS DBUS_SESSION_BUS_ADDRESS "
                 "SESSION_MANAGER TERM_SESSION_ID TOKEN_FILE token_type TOKENIZERS_PARALLELISM "
                 "client_id passenger design auth.py TokenExpiredError",
                 false);
}

static void a_path_is_told_from_base64_that_starts_with_a_slash(void **state)
{
    (void)state;
    assert_true(variable_is_ordinary("GOOGLE_APPLICATION_CREDENTIALS", "/home/ann/k3y-2024.json"));
    assert_false(variable_is_ordinary("AWS_SECRET_ACCESS_KEY", "/Jx7kQ2/mZp9+Lw4Rt8"));
}

static void a_field_is_judged_by_its_name_and_by_where_its_value_is_from(void **state)
{
    (void)state;
    setenv("SHOP", "shop-of-ann", 1);
    setenv("SHOP_TOKEN", "made-up", 1);
    static const struct {
        enum field_place place;
        enum credential_sign sign;
        const char *name, *template;
    } fields[] = {
        {FIELD_HEADER, SIGN_CERTAIN, "X-Shop", "{{env.SHOP_TOKEN}}"},
        {FIELD_HEADER, SIGN_CERTAIN, "X-Shop", "sk_test_madeup"},
        {FIELD_HEADER, SIGN_LIKELY, "X-Shop", "{{env.SHOP}}"},
        {FIELD_HEADER, SIGN_LIKELY, "X-Shop", "{{ann}}"},
        {FIELD_HEADER, SIGN_LIKELY, "X-Shop", "9f2c41d07ab35e86"},
        {FIELD_HEADER, SIGN_LIKELY, "X-User-Id", "{{env.SHOP}}"},
        {FIELD_HEADER, SIGN_NONE, "X-Shop", "north"},
        {FIELD_HEADER, SIGN_NONE, "X-Order-Id", "9f2c41d07ab35e86"},
        {FIELD_HEADER, SIGN_NONE, "If-Match", "{{etag}}"},
        {FIELD_HEADER, SIGN_NONE, "X-Retry-Token", "{{key}}"},
        {FIELD_HEADER, SIGN_NONE, "API-Version", "{{env.SHOP}}"},
        {FIELD_QUERY, SIGN_CERTAIN, "as", "{{jwt}}"},
        {FIELD_QUERY, SIGN_NONE, "parent", "{{folder}}"},
        {FIELD_BODY, SIGN_CERTAIN, "who", "{{tenant}}"},
        {FIELD_BODY, SIGN_NONE, "product", "{{env.SHOP}}"},
        {FIELD_BODY, SIGN_NONE, "secret", "{{marker}}"},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (credential_sign_of(fields[i].place, fields[i].name, fields[i].template) !=
            fields[i].sign)
            fail_msg("%s: %s is misjudged", fields[i].name, fields[i].template);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_is_read_word_by_word),
        cmocka_unit_test(a_path_is_told_from_base64_that_starts_with_a_slash),
        cmocka_unit_test(a_field_is_judged_by_its_name_and_by_where_its_value_is_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
