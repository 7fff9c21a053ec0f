/* What `init` proposes from a Compose file. */
#include "runner/init/compose.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "tests/support/values.h"

#include <stdlib.h>
#include <unistd.h>

#define STORES                                                                                   \
    "services:\n  db: {image: 'postgres:16', ports: ['127.0.0.1:5433:5432']}\n  redis: {image: " \
    "valkey/valkey}\n  sql: {image: mariadb, container_name: shop-sql}\n  docs: {image: mongo}\n"

static struct compose proposal(const char *text)
{
    struct compose compose;
    struct error error;
    typed_file("compose.yaml", text);
    if (!compose_read("compose.yaml", &compose, &error))
        fail_msg("%s", error.text);
    return (struct compose){kept(compose.services), kept(compose.env), kept(compose.notes)};
}

static void assert_proposes(const char *environment, const char *expected)
{
    assert_value_is(
        proposal(kept_text(text_format(STORES "  app: {build: ., environment: %s}", environment)))
            .env,
        expected);
}

static void assert_refused(const char *text, const char *message)
{
    struct compose compose;
    struct error error;
    typed_file("compose.yaml", text);
    assert_false(compose_read("compose.yaml", &compose, &error));
    assert_mentions(error.text, message);
    compose_release(&compose);
}

static void images_become_presets(void **state)
{
    (void)state;
    struct compose compose = proposal(
        "x-store: &store {image: 'docker.io/bitnami/postgresql:${TAG:-16}'}\n"
        "services:\n"
        "  db: {<<: *store, ports: !reset [], volumes: ['./sql:/docker-entrypoint-initdb.d']}\n"
        "  db.copy: {extends: db}\n"
        "  env: {image: redis}\n"
        "  spare: {image: redis, profiles: [debug]}\n"
        "  queue: {image: rabbitmq}\n");
    assert_value_is(compose.services,
                    "{db: {use: postgres}, postgres: {use: postgres}, redis: {use: redis}}");
    assert_mentions(json_string_value(json_array_get(compose.notes, 0)), "db has scripts");
    assert_value_is(json_array_get(compose.notes, 2), "queue has no preset, and is left out");
}

static void addresses_turn_to_the_presets(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"postgres://app:p@ss@db:5432/shop", "{{db.url}}"},
        {"postgres://db/shop?sslmode=disable&password=hunter2", "{{db.url}}?sslmode=disable"},
        {"postgresql+asyncpg://app:pw@db/shop?ssl=require",
         "postgresql+asyncpg://postgres@{{db.host}}:{{db.port}}/postgres"},
        {"jdbc:mysql://shop-sql:3306/shop?user=app",
         "jdbc:mysql://{{sql.host}}:{{sql.port}}/test?user=root"},
        {"redis://:pw@redis/2", "{{redis.url}}/2"},
        {"mongodb://a:b@docs/shop?authSource=admin&replicaSet=rs", "{{docs.url}}"},
        {"postgres://localhost:5433/shop", "{{db.url}}"},
        {"redis:6379", "{{redis.host}}:{{redis.port}}"},
        {"app:pw@tcp(sql:3306)/shop?parseTime=true",
         "root@tcp({{sql.host}}:{{sql.port}})/test?parseTime=true"},
        {"host=db user=app password=pw dbname=shop",
         "host={{db.host}} user=postgres dbname=postgres port={{db.port}}"},
        {"Server=sql;Port=3306;User Id=app;Pwd=pw",
         "Server={{sql.host}};User Id=root;port={{sql.port}}"},
        {"redis://redis/{{env.HOME}}", "{{redis.url}}/{{\"{{\"}}env.HOME}}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_proposes(kept_text(text_format("{A: '%s'}", cases[i][0])),
                        kept_text(text_format("{A: '%s'}", cases[i][1])));
}

static void a_host_brings_its_port_and_its_login(void **state)
{
    (void)state;
    assert_proposes("[DB_HOST=db, DB_USER=app, DB_PASSWORD=hunter2, DB_NAME=shop, MAIL_USER=me]",
                    "{DB_HOST: '{{db.host}}', DB_PORT: '{{db.port}}', DB_USER: postgres, "
                    "DB_PASSWORD: '', DB_NAME: postgres}");
    assert_proposes("{PGHOST: db, PGPORT: 5432, REDIS_HOST: redis, REDIS_DB: 3}",
                    "{PGHOST: '{{db.host}}', PGPORT: '{{db.port}}', REDIS_HOST: '{{redis.host}}', "
                    "REDIS_PORT: '{{redis.port}}'}");
    assert_proposes("{CACHE_DRIVER: redis, SECRET_KEY: abc, API: 'http://localhost:8000', OLD: "
                    "'postgres://db.example.com/a'}",
                    "{}");
}

static void variables_come_from_files_and_never_from_the_shell(void **state)
{
    (void)state;
    setenv("STORE", "sql", 1);
    assert_proposes("{A_HOST: '${STORE:-${OTHER-db}}'}",
                    "{A_HOST: '{{db.host}}', A_PORT: '{{db.port}}'}");
    typed_file(".env", "# the store\nexport STORE=\"redis\"\nURL=redis://$STORE/1 # a "
                       "note\nLOCAL='postgres://localhost:5433/a'\n");
    assert_proposes("[A=redis://$STORE, URL]", "{A: '{{redis.url}}', URL: '{{redis.url}}/1'}");
    assert_value_is(proposal(STORES).env, "{URL: '{{redis.url}}/1', LOCAL: '{{db.url}}'}");
    unlink(".env");

    typed_file("app.env", "A=redis://redis\r\nB=redis://redis\r\n");
    assert_value_is(proposal(STORES "  admin: {image: adminer, environment: {C: 'redis://redis'}}\n"
                                    "  base: {build: ., env_file: [gone.env, {path: app.env}], "
                                    "environment: {B: 'mysql://sql'}}\n")
                        .env,
                    "{A: '{{redis.url}}', B: '{{sql.url}}'}");
}

static void bad_files_are_refused_at_their_place(void **state)
{
    (void)state;
    assert_refused("services: {a: {image: [}", "compose.yaml:1:24:");
    assert_refused("version: '3'", "compose.yaml:1:1: expected `services`");
    assert_refused("services:\n  a: redis", "compose.yaml:2:6: expected a map");
    assert_refused("services:\n  a: {environment: A=1}",
                   "compose.yaml:2:20: expected a map, or a list");
    assert_refused("services:\n  a: {extends: b}", "compose.yaml:2:16: there is no service 'b'");
    assert_refused("services:\n  a: {extends: b}\n  b: {extends: {service: a}}",
                   "compose.yaml:3:7: `extends` goes round in a circle");
    assert_refused("services:\n  a: {depends_on: [b]}\n  b: {depends_on: {a: {}}}",
                   "compose.yaml:3:7: `depends_on` goes round");
    assert_refused("services: &s\n  a: *s", "compose.yaml:2:6: no anchor");
    struct buffer many = {0};
    buffer_printf(&many, "services:\n");
    for (int i = 0; i <= 500; i++)
        buffer_printf(&many, "  s%d: {}\n", i);
    assert_refused(many.data, "compose.yaml:1:1: more than the limit of 500 services");
    buffer_release(&many);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_become_presets),
        cmocka_unit_test(addresses_turn_to_the_presets),
        cmocka_unit_test(a_host_brings_its_port_and_its_login),
        cmocka_unit_test(variables_come_from_files_and_never_from_the_shell),
        cmocka_unit_test(bad_files_are_refused_at_their_place),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
