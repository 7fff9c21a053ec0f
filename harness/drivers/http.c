/* Runs libcurl on the worker's loop, and sees each transfer through to its end or second try. */
#include "harness/drivers/http.h"

#include "harness/base/memory.h"
#include "harness/drivers/driver.h"
#include "harness/drivers/http_transfer.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* RFC 9113, section 8.2.1, has a server refuse such a request before any handler sees it. */
static void finish_as_unsendable(struct transfer *transfer)
{
    transfer->exchange.answer.was_not_sent = true;
    exchange_finish(&transfer->exchange, "HTTP/2 cannot carry a NUL in a header");
}

static void swap_answers(struct transfer *transfer)
{
    struct answer latest = transfer->exchange.answer;
    transfer->exchange.answer = transfer->refusal;
    transfer->refusal = latest;
}

/*
 * Looks at an answer that has ended. True if the request is to go again under its own Host, in
 * which case the answer has been set aside and the headers changed.
 */
static bool transfer_falls_back(struct transfer *transfer)
{
    struct shared_host *host = &transfer->http->shared_host;
    const struct answer *answer = &transfer->exchange.answer;
    if (transfer->refusal.status) {
        if (!shared_host_note_second_answer(host, answer->status))
            swap_answers(transfer);
        return false;
    }
    if (!transfer->own_host_headers || !answer->status || answer->breaks_protocol ||
        !shared_host_note_answer(host, transfer->options.host_use, answer->status))
        return false;
    swap_answers(transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->own_host_headers);
    return true;
}

/* Has libcurl make the request again on a new connection. */
static void start_again(struct transfer *transfer)
{
    transfer_forget_answer(transfer);
    transfer->sent = 0;
    curl_multi_remove_handle(transfer->http->multi, transfer->easy);
    transfer_forget_connection(transfer);
    curl_multi_add_handle(transfer->http->multi, transfer->easy);
}

static void transfer_complete(struct transfer *transfer, CURLcode code)
{
    if (transfer->version == MET_HTTP2) {
        transfer->version = OFFERS_HTTP1;
        curl_easy_setopt(transfer->easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
        start_again(transfer);
        return;
    }
    if (transfer->version == OFFERS_HTTP1) {
        finish_as_unsendable(transfer);
        return;
    }
    transfer_read_answer(transfer, code);
    if (transfer_falls_back(transfer))
        start_again(transfer);
    else
        exchange_finish(&transfer->exchange, NULL);
}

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

void http_doubt_shared_host(struct http *http)
{
    http->shared_host.state = SHARED_HOST_UNTRIED;
}

void http_keep_connections(struct http *http, bool keeps)
{
    if (keeps && !http->kept) {
        http->kept = must(curl_share_init());
        curl_share_setopt(http->kept, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    } else if (!keeps && http->kept) {
        curl_share_cleanup(http->kept);
        http->kept = NULL;
    }
}

void http_free(struct http *http)
{
    http_keep_connections(http, false);
    curl_multi_cleanup(http->multi);
    loop_unwatch(http->loop, http->timer);
    close(http->timer);
    shared_host_release(&http->shared_host);
    connections_release(&http->connections);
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
    transfer_forget_connection(transfer);
    transfer_ring_bell(transfer);
    curl_slist_free_all(transfer->headers);
    curl_slist_free_all(transfer->own_host_headers);
    answer_release(&transfer->refusal);
    buffer_release(&transfer->body);
    buffer_release(&transfer->preamble);
    buffer_release(&transfer->head);
}

struct exchange *http_send(struct http *http, const struct endpoint *endpoint,
                           const struct message *message, struct http_options options)
{
    struct transfer *transfer = allocate(sizeof *transfer);
    CURL *easy = must(curl_easy_init());
    *transfer = (struct transfer){{.end = end}, http, easy, options, .socket = -1};
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    transfer_set_endpoint(transfer, endpoint, message->path);
    transfer_set_request(transfer, message);
    transfer_set_headers(transfer, endpoint->address, message->headers);
    transfer_await_answer(transfer);
    http->under_way++;
    if (http_find_lack(endpoint->scheme)) {
        exchange_finish(&transfer->exchange, http_find_lack(endpoint->scheme));
    } else if (transfer->preamble.size && endpoint->scheme == SCHEME_H2C) {
        finish_as_unsendable(transfer);
    } else {
        curl_multi_add_handle(http->multi, easy);
        drive(http, CURL_SOCKET_TIMEOUT, 0);
    }
    return &transfer->exchange;
}

struct exchange *http_sign_and_send(const struct destination *to, struct message *message)
{
    if (!to->sign(to->context, message))
        return NULL;
    return http_send(to->http, to->endpoint, message,
                     (struct http_options){.host_use = to->host_use});
}

bool http_is_answer(const struct http *http, int server_port, const struct step *step)
{
    return connections_carry_answer(&http->connections, server_port, step);
}

char *http_point_links_at(const struct http *http, const struct endpoint *endpoint,
                          const char *text)
{
    return shared_host_point_links_at(&http->shared_host, endpoint->address, text);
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
