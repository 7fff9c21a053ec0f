#include "tests/support/notes.h"

#include "harness/base/memory.h"
#include "harness/process/port.h"
#include "tests/support/offspring.h"

#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { POLL_MS = 10, MOST_POLLS = 6000 };

void assert_told_apart(const char *yaml, const char *traits)
{
    const struct run *run = RUN(.yaml = yaml, .traits = traits,
                                .only = "replay,reuse,in-flight,stale-writer-completed");
    assert_clean(run, "replay reuse in-flight stale-writer-completed");

    char *faulty = text_format("NoToken,%s", traits);
    run = RUN(.yaml = yaml, .traits = faulty, .only = "stale-writer-completed");
    assert_caught(run, "stale-writer-completed", "at-most-once");
    free(faulty);
}

static void publish_port(const char *name, int port)
{
    char text[16];
    snprintf(text, sizeof text, "%d", port);
    setenv(name, text, true);
}

void notes_start(const char *env)
{
    struct port *port = must(port_reserve());
    char *command = text_format("mkdir -p own && exec env DIR=own PORT=%d %s " NOTES_COMMAND,
                                port->number, env);
    companion_start(command);
    for (int polls = 0; !port_accepts(port->number); polls++) {
        assert_true(polls < MOST_POLLS);
        poll(NULL, 0, POLL_MS);
    }
    publish_port("OWN_PORT", port->number);
    port_free(port);
    free(command);
}

int trap_open(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int trap = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(trap, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(trap, SOMAXCONN), 0);
    assert_int_equal(getsockname(trap, (struct sockaddr *)&address, &size), 0);
    publish_port("TRAP_PORT", ntohs(address.sin_port));
    return trap;
}

bool trap_was_sprung(int trap)
{
    bool sprung = poll(&(struct pollfd){trap, POLLIN, 0}, 1, 0) > 0;
    close(trap);
    return sprung;
}
