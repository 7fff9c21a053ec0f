#include "runner/jobs/channel.h"

#include "harness/base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LARGEST_MESSAGE = 256 << 20 };

static bool send_all(int socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent =
            TEMP_FAILURE_RETRY(send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

static bool receive_all(int socket, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = TEMP_FAILURE_RETRY(recv(socket, (char *)data + done, size - done, 0));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

bool channel_send(int socket, const json_t *message)
{
    char *text = json_dumps(message, JSON_COMPACT);
    size_t size = text ? strlen(text) : 0;
    bool sent = text && send_all(socket, &size, sizeof size) && send_all(socket, text, size);
    free(text);
    return sent;
}

json_t *channel_receive(int socket)
{
    size_t size = 0;
    if (!receive_all(socket, &size, sizeof size) || size > LARGEST_MESSAGE)
        return NULL;
    char *text = allocate(size + 1);
    json_t *message =
        receive_all(socket, text, size) ? json_loadb(text, size, JSON_ALLOW_NUL, NULL) : NULL;
    free(text);
    return message;
}
