/* Free loopback ports, safe from other job runners and other runs of idemrig. */
#ifndef IDEMRIG_PROCESS_PORT_H
#define IDEMRIG_PROCESS_PORT_H

#include <stdbool.h>

struct port {
    int number;
    int reservation;
};

/* NULL if none is free. The port stays ours until port_free. */
struct port *port_reserve(void);
void port_free(void *port);

/* "127.0.0.1" or "[::1]", whichever first accepts a connection there; NULL if neither does. */
const char *port_find_listener(int number);

/* Whether either does. */
bool port_accepts(int number);

/* A non-blocking connection to that loopback port, or -1. The caller closes it. */
int port_connect(int number);

#endif
