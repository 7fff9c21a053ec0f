/*
 * One Host header for all the instances of a server, as they would have behind a load balancer.
 * This matters because a server may store keys by Host, or compare the whole URL of a retry. The
 * shared Host is the first instance's loopback address, which lists of allowed hosts usually have,
 * with a reserved port on which nothing listens.
 *
 * Some servers accept only their own port, as a guard against DNS rebinding. So until a write has
 * been accepted, a request that is refused is sent again under the instance's own Host. If that
 * helps, every later request uses its instance's own. Such a server could not stand behind a load
 * balancer as it is configured, so nothing is lost.
 */
#ifndef IDEMRIG_DRIVERS_SHARED_HOST_H
#define IDEMRIG_DRIVERS_SHARED_HOST_H

#include <jansson.h>
#include <stdbool.h>

/* Which Host a request is sent under, unless its headers name one. */
enum host_use {
    HOST_OWN,              /* that of the address it is sent to */
    HOST_SHARED,           /* the same for every address */
    HOST_SHARED_FOR_WRITE, /* likewise, and if the server accepts it there are no more second tries
                            */
};

enum shared_host_state { SHARED_HOST_UNTRIED, SHARED_HOST_ACCEPTED, SHARED_HOST_DROPPED };

/* Zeroed, it is ready for use. */
struct shared_host {
    struct port *port; /* reserved when it is first needed */
    char *address;     /* with that port, such as "127.0.0.1:4100" */
    enum shared_host_state state;
};

/* `headers` rewritten for the shared Host, as a new object; NULL if they are to go as they are. */
json_t *shared_host_headers(struct shared_host *host, enum host_use use, const char *address,
                            json_t *headers);

/*
 * Takes the status of a request that was sent while the shared Host was untried. True if the
 * request is to be sent again under its own Host.
 */
bool shared_host_note_answer(struct shared_host *host, enum host_use use, int status);

/* Takes the status of that second try, or 0. True if its answer replaces the first. */
bool shared_host_note_second_answer(struct shared_host *host, int status);

/* `text` with each link to the shared Host pointing at `address` instead. The caller frees. */
char *shared_host_point_links_at(const struct shared_host *host, const char *address,
                                 const char *text);

void shared_host_release(struct shared_host *host);

#endif
