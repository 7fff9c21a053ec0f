#include "harness/mock/mock.h"

#include "harness/base/json.h"
#include "harness/drivers/http.h"
#include "tests/support/supervised.h"

#include <stdlib.h>
#include <string.h>

#define POST "{method: POST, path: '/a%20b?c=d', headers: {X-One: two}, form: {text: 'a&b'}}"

static struct mock *mock;
static struct http *http;
static struct exchange *exchange;
static struct mock_request *request;

static void take(void *context, struct mock_request *arrived)
{
    (void)context;
    request = arrived;
}

static bool has_arrived(void *context)
{
    (void)context;
    return request;
}

static bool has_received(void *text)
{
    return strstr(buffer_text(&exchange->answer.body), text);
}

static bool has_left(void *context)
{
    (void)context;
    return !mock_is_awaited(request);
}

static int send_request(void **state)
{
    (void)state;
    struct error error;
    struct message message;
    request = NULL;
    mock = mock_start(supervised_loop(), 0, take, NULL, &error);
    http = http_new(supervised_loop());
    assert_true(message_init(&message, yaml(POST), yaml("{}"), NULL, &error));
    struct endpoint endpoint = {.address = text_format("127.0.0.1:%d", mock_port(mock))};
    exchange = http_send(http, &endpoint, &message, (struct http_options){0});
    free(endpoint.address);
    message_release(&message);
    supervised_await(has_arrived, NULL);
    return 0;
}

static int stop(void **state)
{
    (void)state;
    mock_free(mock);
    exchange_free(exchange);
    http_free(http);
    return 0;
}

static void records_a_request_as_it_was_sent(void **state)
{
    (void)state;
    assert_int_equal(mock_requests(mock)->count, 1);
    assert_string_equal(request->method, "POST");
    assert_string_equal(request->path, "/a%20b?c=d");
    assert_string_equal(member_text(request->headers, "x-one"), "two");
    assert_string_equal(buffer_text(&request->body), "text=a%26b");
    assert_value_is(request->form, "{text: 'a&b'}");
}

static void answers_when_told_and_only_once(void **state)
{
    (void)state;
    loop_settle(supervised_loop());
    assert_false(exchange->done);
    assert_true(mock_is_awaited(request));
    mock_answer(request, 409, yaml("{Retry-After: '3'}"), "busy");
    mock_answer(request, 200, NULL, "second");
    supervised_await(exchange_is_done, exchange);
    assert_int_equal(exchange->answer.status, 409);
    assert_string_equal(answer_header(&exchange->answer, "retry-after"), "3");
    assert_string_equal(buffer_text(&exchange->answer.body), "busy");
}

static void drops_a_connection_without_an_answer(void **state)
{
    (void)state;
    mock_drop(request);
    supervised_await(exchange_is_done, exchange);
    assert_int_equal(exchange->answer.status, 0);
}

static void keeps_a_stream_open_until_it_is_dropped(void **state)
{
    (void)state;
    mock_stream(request, 200, NULL);
    mock_send(request, "one");
    supervised_await(has_received, "one");
    mock_send(request, "two");
    supervised_await(has_received, "onetwo");
    assert_false(exchange->done);
    mock_drop(request);
    supervised_await(exchange_is_done, exchange);
    assert_non_null(exchange->answer.failure);
}

static void notices_a_caller_who_has_left(void **state)
{
    (void)state;
    exchange_finish(exchange, NULL);
    supervised_await(has_left, NULL);
    mock_answer(request, 200, NULL, "too late");
    assert_false(mock_is_awaited(request));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, send_request, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(records_a_request_as_it_was_sent),     TEST(answers_when_told_and_only_once),
        TEST(drops_a_connection_without_an_answer), TEST(keeps_a_stream_open_until_it_is_dropped),
        TEST(notices_a_caller_who_has_left),
    };
    return cmocka_run_group_tests(tests, supervised_enter, supervised_leave);
}
