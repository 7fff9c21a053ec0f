#include "harness/process/probe.h"

#include "harness/base/memory.h"
#include "harness/process/port.h"

#include <ctype.h>
#include <curl/curl.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct reply {
    char bytes[4096];
    size_t size;
    bool has_come; /* or the connection has ended */
};

static void take_reply(void *context, int fd, short events)
{
    (void)events;
    struct reply *reply = context;
    ssize_t size = reply->has_come ? 0 : recv(fd, reply->bytes, sizeof reply->bytes, 0);
    reply->size += size > 0 ? (size_t)size : 0;
    reply->has_come = true;
}

static bool has_come(void *context)
{
    return ((const struct reply *)context)->has_come;
}

static bool send_decoded(int fd, const char *encoded)
{
    int size = 0;
    char *bytes = must(curl_easy_unescape(NULL, encoded, 0, &size));
    bool is_sent = send(fd, bytes, (size_t)size, MSG_NOSIGNAL) == size;
    curl_free(bytes);
    return is_sent;
}

static bool holds_decoded(const struct reply *reply, const char *encoded)
{
    int size = 0;
    char *bytes = must(curl_easy_unescape(NULL, encoded, 0, &size));
    bool holds = memmem(reply->bytes, reply->size, bytes, (size_t)size);
    curl_free(bytes);
    return holds;
}

bool probe_ask(struct loop *loop, int port, struct probe probe, int64_t limit_ms,
               struct buffer *heard)
{
    struct reply reply = {0};
    int fd = port_connect(port);
    if (fd < 0)
        return false;
    if (send_decoded(fd, probe.send)) {
        loop_watch(loop, fd, POLLIN, take_reply, &reply);
        loop_wait(loop, &(struct wait){has_come, &reply, limit_ms, 0, 0});
        loop_unwatch(loop, fd);
    }
    close(fd);
    for (size_t i = 0; i < reply.size; i++) {
        unsigned char byte = reply.bytes[i];
        buffer_printf(heard, isprint(byte) ? "%c" : "%%%02X", byte);
    }
    for (size_t i = 0; i < json_array_size(probe.expect); i++)
        if (holds_decoded(&reply, json_string_value(json_array_get(probe.expect, i))))
            return true;
    return false;
}
