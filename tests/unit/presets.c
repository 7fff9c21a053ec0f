#include "harness/input/presets.h"
#include "tests/support/typed_files.h"

#define WITH(services) TYPED_TARGET "services: {" services "}\n"

static void an_image_is_known_by_the_last_part_of_its_name(void **state)
{
    (void)state;
    static const char *const known[][2] = {
        {"postgres", "postgres"},
        {"postgres:16-alpine", "postgres"},
        {"localhost:5000/bitnami/postgresql:16", "postgres"},
        {"mariadb:11", "mysql"},
        {"mongo", "mongodb"},
        {"bitnami/redis", "redis"},
        {"valkey/valkey@sha256:0123", "redis"},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        assert_string_equal(preset_for_image(known[i][0])->name, known[i][1]);
    assert_null(preset_for_image("redis/redisinsight"));
    assert_null(preset_for_image("postgres/app:redis"));
    assert_null(preset_for_image(""));
}

static void every_preset_has_what_a_start_needs(void **state)
{
    (void)state;
    assert_non_null(preset_find("redis"));
    list_foreach (const struct preset, preset, presets_list()) {
        assert_true(preset->title && preset->url && preset->port && preset->builds.count);
        assert_true(json_array_size(preset->install) && json_array_size(preset->ready));
        assert_ptr_equal(preset_for_image(preset->name), preset);
        list_foreach (const struct preset_build, build, &preset->builds) {
            assert_true(json_array_size(build->programs));
            assert_mentions(build->run, "127.0.0.1");
            assert_mentions(build->run, "\"$@\"");
        }
    }
}

static void only_a_preset_has_a_url(void **state)
{
    (void)state;
    assert_target_gives(WITH("db: {use: redis}") "prepare: x {{db.url}}", "/services/db/use",
                        "redis");
    assert_target_refused(WITH("db: {run: x}") "prepare: x {{db.url}}", "{{db.url}}");
}

static void a_mistaken_name_gets_the_right_one(void **state)
{
    (void)state;
    assert_target_refused(WITH("db: {use: reddis}"), "4:22: unknown preset 'reddis'; did you mean "
                                                     "'redis'?");
    assert_target_refused(WITH("db: {use: 'postgresql:16'}"), "did you mean 'postgres'?");
    assert_target_refused(WITH("db: {use: kafka}"), "postgres, redis\n");
    assert_target_refused(WITH("db: {use: redis, run: x}"), "unknown setting");
}

static void arguments_are_one_line_with_placeholders(void **state)
{
    (void)state;
    assert_target_gives(WITH("db: {use: redis, args: '--tls-port {{port.tls}}'}"),
                        "/services/db/ports", "[tls]");
    assert_target_refused(WITH("db: {use: redis, args: '{{banana}}'}"), "unknown placeholder");
    assert_target_refused(WITH("db: {use: redis, args: \"a\\nb\"}"), "one line of arguments");
}

static void a_store_that_is_reset_is_disposable(void **state)
{
    (void)state;
    assert_target_gives(WITH("db: {external: 'localhost:1', reset: 'x {{db.port}}'}"),
                        "/services/db/disposable", "true");
    assert_target_refused(WITH("db: {external: 'localhost:1', reset: x, disposable: false}"),
                          "so it is disposable");
    assert_target_refused(WITH("db: {external: 'localhost:1', reset: 'x {{port}}'}"),
                          "not available here");
    assert_target_refused(WITH("db: {use: redis, reset: x}"), "unknown setting");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_image_is_known_by_the_last_part_of_its_name),
        cmocka_unit_test(every_preset_has_what_a_start_needs),
        cmocka_unit_test(only_a_preset_has_a_url),
        cmocka_unit_test(a_mistaken_name_gets_the_right_one),
        cmocka_unit_test(arguments_are_one_line_with_placeholders),
        cmocka_unit_test(a_store_that_is_reset_is_disposable),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
