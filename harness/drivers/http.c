#include "harness/drivers/http_transfer.h"

#include "harness/base/memory.h"
#include "harness/drivers/driver.h"
#include "harness/process/port.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

static void drive(struct http *http, curl_socket_t fd, int events)
{
    int count;
    curl_multi_socket_action(http->multi, fd, events, &count);
    for (const CURLMsg *news; (news = curl_multi_info_read(http->multi, &count));) {
        char *transfer = NULL;
        curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &transfer);
        transfer_complete((struct transfer *)transfer, news->data.result);
    }
}

static void on_socket_ready(void *context, int fd, short events)
{
    drive(context, fd,
          (events & (POLLIN | POLLHUP | POLLERR) ? CURL_CSELECT_IN : 0) |
              (events & POLLOUT ? CURL_CSELECT_OUT : 0));
}

static void on_timer(void *context, int fd, short events)
{
    (void)events;
    uint64_t expirations;
    if (read(fd, &expirations, sizeof expirations) > 0)
        drive(context, CURL_SOCKET_TIMEOUT, 0);
}

static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *context, void *unused)
{
    (void)easy;
    (void)unused;
    struct http *http = context;
    short events =
        (short)((what & CURL_POLL_IN ? POLLIN : 0) | (what & CURL_POLL_OUT ? POLLOUT : 0));
    if (what == CURL_POLL_REMOVE)
        loop_unwatch(http->loop, fd);
    else
        loop_watch(http->loop, fd, events, on_socket_ready, http);
    return 0;
}

static int set_timer(CURLM *multi, long ms, void *context)
{
    (void)multi;
    const struct http *http = context;
    struct itimerspec when = {0};
    if (ms >= 0)
        when.it_value = (struct timespec){ms / 1000, ms % 1000 * 1000000 + 1};
    return timerfd_settime(http->timer, 0, &when, NULL);
}

struct http *http_new(struct loop *loop)
{
    struct http *http = allocate(sizeof *http);
    *http = (struct http){.loop = loop,
                          .multi = must(curl_multi_init()),
                          .timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)};
    loop_watch(loop, http->timer, POLLIN, on_timer, http);
    curl_multi_setopt(http->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(http->multi, CURLMOPT_SOCKETDATA, http);
    curl_multi_setopt(http->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(http->multi, CURLMOPT_TIMERDATA, http);
    return http;
}

void http_free(struct http *http)
{
    curl_multi_cleanup(http->multi);
    loop_unwatch(http->loop, http->timer);
    close(http->timer);
    if (http->shared_port)
        port_free(http->shared_port);
    free(http);
}

static void end(struct exchange *exchange)
{
    struct transfer *transfer = (struct transfer *)exchange;
    struct http *http = transfer->http;
    if (!--http->under_way)
        http->received = 0;
    else if (!exchange->answer.breaks_protocol)
        http->received -= transfer->received;
    curl_multi_remove_handle(http->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    curl_slist_free_all(transfer->own_host_headers);
    answer_release(&transfer->refusal);
    buffer_release(&transfer->body);
    buffer_release(&transfer->preamble);
}

struct exchange *http_send_under(struct http *http, const char *origin, enum host_use use,
                                 const struct message *message)
{
    struct transfer *transfer = allocate(sizeof *transfer);
    CURL *easy = must(curl_easy_init());
    *transfer = (struct transfer){{.end = end}, http, easy, .socket = -1, .host_use = use};
    char *url = text_format("%s%s", origin, message->path);
    curl_easy_setopt(easy, CURLOPT_URL, url);
    free(url);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    /* When a reused connection dies, libcurl sends the request again and reports one answer. */
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    transfer_set_request(transfer, message);
    transfer_set_headers(transfer, origin, message->headers);
    transfer_await_answer(transfer);
    http->under_way++;
    curl_multi_add_handle(http->multi, easy);
    drive(http, CURL_SOCKET_TIMEOUT, 0);
    return &transfer->exchange;
}

struct exchange *http_send(struct http *http, const char *origin, const struct message *message)
{
    return http_send_under(http, origin, HOST_OWN, message);
}

struct exchange *http_sign_and_send(const struct destination *to, struct message *message)
{
    if (!to->sign(to->context, message))
        return NULL;
    return http_send_under(to->http, to->origin, to->host_use, message);
}

static bool takes_any_program(const json_t *program_settings)
{
    (void)program_settings;
    return true;
}

static struct exchange *send_message(void *state, const struct destination *to,
                                     struct message *message)
{
    (void)state;
    return http_sign_and_send(to, message);
}

const struct driver http_driver = {.is_chosen = takes_any_program, .send = send_message};
