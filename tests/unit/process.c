/* The loop, commands, logs and ports. */
#include "harness/base/memory.h"
#include "harness/process/log.h"
#include "harness/process/port.h"
#include "tests/support/supervised.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct exchange *run(const char *command, const char *env, const struct buffer *input)
{
    struct launch launch = {.name = "test", .command = command, .folder = ".", .env = yaml(env)};
    struct exchange *exchange = command_start(supervised_loop(), launch, input);
    supervised_await(exchange_is_done, exchange);
    return exchange;
}

static void a_commands_output_is_its_answer(void **state)
{
    (void)state;
    struct exchange *exchange = run("echo \"$WORD\"; echo noise >&2", "{WORD: 'a $b'}", NULL);
    assert_true(answer_is_ok(&exchange->answer));
    assert_string_equal(buffer_text(&exchange->answer.body), "a $b\n");
    exchange_free(exchange);
}

static void input_and_output_may_be_larger_than_a_pipe(void **state)
{
    (void)state;
    struct buffer input = {0};
    buffer_printf(&input, "%1000000s", "end");
    struct exchange *exchange = run("cat", "{}", &input);
    assert_string_equal(buffer_text(&exchange->answer.body), input.data);
    exchange_free(exchange);
    buffer_release(&input);
}

static void a_failed_command_is_quoted(void **state)
{
    (void)state;
    struct exchange *exchange = run("echo no table >&2; exit 3", "{}", NULL);
    assert_false(answer_is_ok(&exchange->answer));
    assert_mentions(exchange->answer.failure, "exited with status 3");
    assert_mentions(exchange->answer.failure, "no table");
    exchange_free(exchange);

    exchange = run("kill -KILL $$", "{}", NULL);
    assert_mentions(exchange->answer.failure, "was killed by signal 9");
    exchange_free(exchange);
}

static void endless_output_stops_at_the_limit(void **state)
{
    (void)state;
    struct exchange *exchange = run("cat /dev/zero", "{}", NULL);
    assert_mentions(exchange->answer.failure, "went past 64 MiB");
    exchange_free(exchange);
}

static void only_sleep_uses_up_patience(void **state)
{
    (void)state;
    supervised_start("sleep 1000", NULL, STEP_GOES);
    struct wait wait = {.limit_ms = 120000, .patience_ms = 20};
    assert_int_equal(loop_wait(supervised_loop(), &wait), WAIT_STALLED);

    struct process_tree *tree = supervised_start("while :; do :; done", NULL, STEP_GOES);
    wait = (struct wait){.limit_ms = 200, .patience_ms = 20};
    assert_int_equal(loop_wait(supervised_loop(), &wait), WAIT_TIMED_OUT);
    process_tree_kill(tree);
}

static void a_log_is_quoted_by_its_end(void **state)
{
    (void)state;
    struct log log = {0};
    struct buffer message = {0};
    int fd = log_open(&log, supervised_loop(), "kept.log");
    for (int line = 1; line <= 200; line++)
        dprintf(fd, "line %d.\n", line);
    close(fd);
    log_quote(&log, &message);
    log_close(&log);
    assert_mentions(message.data, "line 200.");
    assert_null(strstr(message.data, "line 1."));
    buffer_release(&message);

    struct exchange *exchange = run("head -n 1 kept.log", "{}", NULL);
    assert_string_equal(buffer_text(&exchange->answer.body), "line 1.\n");
    exchange_free(exchange);
}

static void reserved_ports_differ_and_can_be_bound(void **state)
{
    (void)state;
    struct port *ports[200];
    for (size_t i = 0; i < COUNT_OF(ports); i++) {
        ports[i] = must(port_reserve());
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_int_not_equal(ports[i]->number, ports[earlier]->number);
    }
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(ports[0]->number),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_false(port_accepts(ports[0]->number));
    assert_int_equal(listen(listener, 1), 0);
    assert_true(port_accepts(ports[0]->number));
    close(listener);
    for (size_t i = 0; i < COUNT_OF(ports); i++)
        port_free(ports[i]);
}

/* A loop that has been stopped stays so, which is why this comes last. */
static void a_signal_ends_any_wait(void **state)
{
    (void)state;
    assert_int_equal(raise(SIGTERM), 0);
    assert_int_equal(loop_wait(supervised_loop(), &(struct wait){.limit_ms = 120000}),
                     WAIT_STOPPED);
    assert_true(loop_is_stopping(supervised_loop()));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_commands_output_is_its_answer),
        cmocka_unit_test(input_and_output_may_be_larger_than_a_pipe),
        cmocka_unit_test(a_failed_command_is_quoted),
        cmocka_unit_test(endless_output_stops_at_the_limit),
        cmocka_unit_test(only_sleep_uses_up_patience),
        cmocka_unit_test(a_log_is_quoted_by_its_end),
        cmocka_unit_test(reserved_ports_differ_and_can_be_bound),
        cmocka_unit_test(a_signal_ends_any_wait),
    };
    return cmocka_run_group_tests(tests, supervised_enter, supervised_leave);
}
