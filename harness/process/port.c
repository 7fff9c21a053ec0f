#include "harness/process/port.h"

#include "harness/base/memory.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

/* Below the kernel's range for outgoing connections, one of which could take the port first. */
enum { LOWEST = 12000, PORTS = 20000, TRIES = 500, CONNECT_MS = 100 };

static struct sockaddr_in loopback(int number)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(number), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static int bind_new(int domain, const void *address, socklen_t size)
{
    int fd = socket(domain, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && bind(fd, address, size) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

/* An abstract socket is a lock that leaves nothing behind, whatever becomes of us. */
static int reserve(int number)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "idemrig-port-%d", number);
    int reservation = bind_new(AF_UNIX, &name, sizeof name);
    if (reservation < 0)
        return -1;
    struct sockaddr_in address = loopback(number);
    int trial = bind_new(AF_INET, &address, sizeof address);
    close(trial < 0 ? reservation : trial);
    return trial < 0 ? -1 : reservation;
}

struct port *port_reserve(void)
{
    for (int i = 0; i < TRIES; i++) {
        int number = LOWEST + (int)arc4random_uniform(PORTS);
        int reservation = reserve(number);
        if (reservation >= 0) {
            struct port *port = allocate(sizeof *port);
            *port = (struct port){number, reservation};
            return port;
        }
    }
    return NULL;
}

void port_free(void *port)
{
    close(((struct port *)port)->reservation);
    free(port);
}

int port_connect(int number)
{
    struct sockaddr_in address = loopback(number);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    struct pollfd polled = {.fd = fd, .events = POLLOUT};
    bool accepts =
        connect(fd, (struct sockaddr *)&address, sizeof address) == 0 ||
        (errno == EINPROGRESS && poll(&polled, 1, CONNECT_MS) == 1 && !(polled.revents & POLLERR));
    if (!accepts)
        close(fd);
    return accepts ? fd : -1;
}

bool port_accepts(int number)
{
    int fd = port_connect(number);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}
