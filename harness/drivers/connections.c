#include "harness/drivers/connections.h"

#include "harness/base/memory.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>

enum { MOST_REMEMBERED = 256 };

/* From RFC 9113, sections 4.1 and 6, and for the last two from RFC 7838 and RFC 8336. */
enum { FRAME_HEADER_SIZE = 9, SETTING_SIZE = 6 };
enum frame {
    FRAME_PRIORITY = 0x2,
    FRAME_RST_STREAM = 0x3,
    FRAME_SETTINGS = 0x4,
    FRAME_PING = 0x6,
    FRAME_GOAWAY = 0x7,
    FRAME_WINDOW_UPDATE = 0x8,
    FRAME_ALTSVC = 0xa,
    FRAME_ORIGIN = 0xc,
};

/* 0 if it is not known. IPv4 keeps its port in the same place. */
static int port_at(int socket, bool is_far_end)
{
    struct sockaddr_in6 address = {0};
    socklen_t size = sizeof address;
    (is_far_end ? getpeername : getsockname)(socket, (struct sockaddr *)&address, &size);
    return ntohs(address.sin6_port);
}

static void forget_oldest(struct connections *connections)
{
    list_foreach (struct connection, connection, &connections->recent) {
        if (connection->is_closed) {
            list_remove(&connections->recent, connection);
            free(connection);
            return;
        }
    }
}

struct connection *connections_add(struct connections *connections, int socket)
{
    if (connections->recent.count >= MOST_REMEMBERED)
        forget_oldest(connections);
    struct connection *connection = allocate(sizeof *connection);
    connection->server_port = port_at(socket, true);
    connection->caller_port = port_at(socket, false);
    list_append(&connections->recent, connection);
    return connection;
}

/* The sizes are checked too, so that a piece of a binary answer does not pass for a frame. */
static bool is_control_frame(enum frame type, size_t length)
{
    switch (type) {
    case FRAME_SETTINGS:
        return length % SETTING_SIZE == 0;
    case FRAME_RST_STREAM:
    case FRAME_WINDOW_UPDATE:
        return length == 4;
    case FRAME_PRIORITY:
        return length == 5;
    case FRAME_PING:
        return length == 8;
    case FRAME_GOAWAY:
        return length >= 8;
    case FRAME_ALTSVC:
    case FRAME_ORIGIN:
        return length >= 2;
    default:
        return false;
    }
}

static bool are_control_frames(const unsigned char *bytes, size_t size)
{
    size_t at = 0;
    while (at + FRAME_HEADER_SIZE <= size) {
        size_t length = (size_t)(bytes[at] << 16 | bytes[at + 1] << 8 | bytes[at + 2]);
        if (!is_control_frame(bytes[at + 3], length))
            return false;
        at += FRAME_HEADER_SIZE + length;
    }
    return at == size;
}

static bool are_control_records(struct tls_reader *reader, const unsigned char *bytes, size_t size)
{
    /* A copy reads on, so that a write which is shown again can be read from its start. */
    struct tls_reader ahead = *reader;
    struct buffer data = {0};
    size_t at = 0;
    for (size_t length = 0; at < size; at += length) {
        if (!tls_read_header(bytes + at, size - at, &length) || length > size - at ||
            !tls_read_record(&ahead, bytes + at, length, &data))
            break;
        if (!at)
            reader->sequence = ahead.sequence;
    }
    bool are_control = at == size && are_control_frames((unsigned char *)data.data, data.size);
    buffer_release(&data);
    return are_control;
}

static struct connection *find(const struct connections *connections, int server_port,
                               int caller_port)
{
    for (size_t i = connections->recent.count; i--;) {
        struct connection *connection = connections->recent.items[i];
        if (connection->server_port == server_port && connection->caller_port == caller_port)
            return connection;
    }
    return NULL;
}

bool connections_carry_answer(const struct connections *connections, int server_port,
                              const struct step *step)
{
    struct connection *connection = find(connections, server_port, step->caller_port);
    const unsigned char *bytes = (const unsigned char *)step->payload;
    size_t size = step->payload_size;
    if (connection && !connection->awaits_answer)
        return false;
    if (!size)
        return true; /* its bytes come from a file, as with sendfile */
    if (connection && connection->has_tls)
        return !are_control_records(&connection->reader, bytes, size);
    size_t length;
    enum tls_content first = connection ? TLS_UNREADABLE : tls_read_header(bytes, size, &length);
    return first ? first == TLS_DATA : !are_control_frames(bytes, size);
}

void connections_release(struct connections *connections)
{
    list_release(&connections->recent, free);
}
