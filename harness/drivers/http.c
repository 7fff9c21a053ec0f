#include "harness/drivers/http.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <ctype.h>
#include <curl/curl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

struct http {
    struct loop *loop;
    CURLM *multi;
    int timer;
};

struct transfer {
    struct exchange exchange;
    struct http *http;
    CURL *easy;
    struct curl_slist *headers;
    struct buffer body;
    size_t sent;
    bool holds_back;
    struct buffer preamble; /* see add_raw_header */
    int socket;
};

static void collect_headers(struct transfer *transfer)
{
    json_t *headers = transfer->exchange.answer.headers = json_object();
    struct curl_header *header = NULL;
    while ((header = curl_easy_nextheader(transfer->easy, CURLH_HEADER, -1, header))) {
        char *name = text_copy(header->name);
        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        const char *earlier = member_text(headers, name);
        char *value =
            text_format("%s%s%s", earlier ? earlier : "", earlier ? "\n" : "", header->value);
        json_object_set_new(headers, name, json_from_bytes(value, strlen(value)));
        free(value);
        free(name);
    }
}

static void complete(CURL *easy, CURLcode code)
{
    char *private = NULL;
    long status = 0;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &private);
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    struct transfer *transfer = (struct transfer *)private;
    transfer->exchange.answer.status = (int)status;
    collect_headers(transfer);
    char *failure =
        text_format("%s (%s)", status ? "a broken answer" : "no answer", curl_easy_strerror(code));
    exchange_finish(&transfer->exchange, code == CURLE_OK ? NULL : failure);
    free(failure);
}

static void drive(struct http *http, curl_socket_t fd, int events)
{
    int count;
    curl_multi_socket_action(http->multi, fd, events, &count);
    for (const CURLMsg *news; (news = curl_multi_info_read(http->multi, &count));)
        complete(news->easy_handle, news->data.result);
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
    *http = (struct http){loop, must(curl_multi_init()),
                          timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC)};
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
    free(http);
}

static size_t give_body(char *data, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    size_t left = transfer->body.size - transfer->sent;
    if (transfer->holds_back && left == 1) {
        transfer->exchange.poised = true;
        return CURL_READFUNC_PAUSE;
    }
    left -= transfer->holds_back;
    left = left < size * count ? left : size * count;
    memcpy(data, buffer_text(&transfer->body) + transfer->sent, left);
    transfer->sent += left;
    return left;
}

static size_t take_body(char *data, size_t size, size_t count, void *context)
{
    return exchange_receive(context, data, size * count) ? size * count : 0;
}

static int note_socket(void *context, curl_socket_t fd, curlsocktype purpose)
{
    (void)purpose;
    ((struct transfer *)context)->socket = fd;
    return CURL_SOCKOPT_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's. */
static int send_preamble(void *context, char *peer, char *local, int peer_port, int local_port)
{
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    const struct transfer *transfer = context;
    const struct buffer *preamble = &transfer->preamble;
    ssize_t sent = send(transfer->socket, preamble->data, preamble->size, MSG_NOSIGNAL | MSG_MORE);
    return sent == (ssize_t)preamble->size ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

/*
 * libcurl cannot carry a NUL in a header. So we send the request line and that header ourselves,
 * then open one more header, whose value is the request line that libcurl goes on to send.
 */
static void add_raw_header(struct transfer *transfer, const struct message *message,
                           const char *name, const json_t *value)
{
    buffer_printf(&transfer->preamble, "%s %s HTTP/1.1\r\n%s: ", message->method, message->path,
                  name);
    buffer_add(&transfer->preamble, json_string_value(value), json_string_length(value));
    buffer_printf(&transfer->preamble, "\r\nX-Idemrig-Line: ");
    curl_easy_setopt(transfer->easy, CURLOPT_SOCKOPTFUNCTION, note_socket);
    curl_easy_setopt(transfer->easy, CURLOPT_SOCKOPTDATA, transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_PREREQFUNCTION, send_preamble);
    curl_easy_setopt(transfer->easy, CURLOPT_PREREQDATA, transfer);
}

static void add_header_line(struct transfer *transfer, const char *line)
{
    transfer->headers = must(curl_slist_append(transfer->headers, line));
}

static void set_headers(struct transfer *transfer, const struct message *message)
{
    const char *name;
    json_t *value;
    json_object_foreach (message->headers, name, value) {
        const char *text = json_string_value(value);
        char *line = text_format(*text ? "%s: %s" : "%s;%s", name, text);
        if (strlen(text) < json_string_length(value))
            add_raw_header(transfer, message, name, value);
        else
            add_header_line(transfer, line);
        if (strcasecmp(name, "Accept-Encoding") == 0)
            curl_easy_setopt(transfer->easy, CURLOPT_ACCEPT_ENCODING, "");
        free(line);
    }
    /* When the server closes, an answer shorter than its stated length shows at once. */
    add_header_line(transfer, "Connection: close");
    add_header_line(transfer, "Expect:");
    add_header_line(transfer, "Content-Type:"); /* ours, if any, and never libcurl's guess */
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->headers);
}

static void set_body(struct transfer *transfer, const struct message *message)
{
    if (!message->has_body &&
        (text_is(message->method, "GET") || text_is(message->method, "DELETE")))
        return;
    buffer_add(&transfer->body, message->body.data, message->body.size);
    transfer->holds_back = message->holds_back && message->body.size;
    curl_easy_setopt(transfer->easy, CURLOPT_POST, 1L);
    curl_easy_setopt(transfer->easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)message->body.size);
    if (transfer->holds_back) {
        curl_easy_setopt(transfer->easy, CURLOPT_READFUNCTION, give_body);
        curl_easy_setopt(transfer->easy, CURLOPT_READDATA, transfer);
    } else {
        curl_easy_setopt(transfer->easy, CURLOPT_POSTFIELDS, transfer->body.data);
    }
}

static void send_rest(struct exchange *exchange)
{
    struct transfer *transfer = (struct transfer *)exchange;
    transfer->holds_back = false;
    curl_easy_pause(transfer->easy, CURLPAUSE_CONT);
}

static void end(struct exchange *exchange)
{
    struct transfer *transfer = (struct transfer *)exchange;
    curl_multi_remove_handle(transfer->http->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    buffer_release(&transfer->body);
    buffer_release(&transfer->preamble);
}

struct exchange *http_send(struct http *http, const char *origin, const struct message *message)
{
    struct transfer *transfer = allocate(sizeof *transfer);
    CURL *easy = must(curl_easy_init());
    *transfer = (struct transfer){{.send_rest = send_rest, .end = end}, http, easy, .socket = -1};
    char *url = text_format("%s%s", origin, message->path);
    curl_easy_setopt(easy, CURLOPT_URL, url);
    free(url);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, message->method);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)text_is(message->method, "HEAD"));
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    /* When a reused connection dies, libcurl sends the request again and reports one answer. */
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    set_headers(transfer, message);
    set_body(transfer, message);
    transfer->exchange.poised = !transfer->holds_back;
    curl_multi_add_handle(http->multi, easy);
    drive(http, CURL_SOCKET_TIMEOUT, 0);
    return &transfer->exchange;
}
