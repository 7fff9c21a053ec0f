#include "harness/process/port.h"

#include "harness/base/memory.h"
#include "harness/base/rng.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

/* Below the kernel's range for outgoing connections, one of which could take the port first. */
enum { LOWEST = 12000, PORTS = 20000, TRIES = 500, CONNECT_MS = 100 };

/* In the order in which they are tried. */
static const struct {
    int family;
    const char *host;
} loopbacks[] = {{AF_INET, "127.0.0.1"}, {AF_INET6, "[::1]"}};

union address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

static union address loopback(int family, int number)
{
    if (family == AF_INET)
        return (union address){.four = {AF_INET, htons(number), {htonl(INADDR_LOOPBACK)}}};
    return (union address){.six = {.sin6_family = AF_INET6,
                                   .sin6_port = htons(number),
                                   .sin6_addr = in6addr_loopback}};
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

/* On a machine without IPv6, binding to ::1 fails for another reason than that it is taken. */
static bool is_free(int number)
{
    for (size_t i = 0; i < COUNT_OF(loopbacks); i++) {
        union address address = loopback(loopbacks[i].family, number);
        int trial = bind_new(loopbacks[i].family, &address, sizeof address);
        if (trial >= 0)
            close(trial);
        else if (loopbacks[i].family == AF_INET || errno == EADDRINUSE)
            return false;
    }
    return true;
}

/* An abstract socket is a lock that leaves nothing behind, whatever becomes of us. */
static int reserve(int number)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "idemrig-port-%d", number);
    int reservation = bind_new(AF_UNIX, &name, sizeof name);
    if (reservation < 0 || is_free(number))
        return reservation;
    close(reservation);
    return -1;
}

struct port *port_reserve(void)
{
    for (int i = 0; i < TRIES; i++) {
        int number = LOWEST + (int)(rng_roll_unseeded() % PORTS);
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

static int connect_on(int family, int number)
{
    union address address = loopback(family, number);
    int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    struct pollfd polled = {.fd = fd, .events = POLLOUT};
    bool accepts =
        connect(fd, &address.any, sizeof address) == 0 ||
        (errno == EINPROGRESS && poll(&polled, 1, CONNECT_MS) == 1 && !(polled.revents & POLLERR));
    if (!accepts)
        close(fd);
    return accepts ? fd : -1;
}

int port_connect(int number)
{
    int fd = -1;
    for (size_t i = 0; fd < 0 && i < COUNT_OF(loopbacks); i++)
        fd = connect_on(loopbacks[i].family, number);
    return fd;
}

const char *port_find_listener(int number)
{
    for (size_t i = 0; i < COUNT_OF(loopbacks); i++) {
        int fd = connect_on(loopbacks[i].family, number);
        if (fd >= 0) {
            close(fd);
            return loopbacks[i].host;
        }
    }
    return NULL;
}

bool port_accepts(int number)
{
    return port_find_listener(number);
}
