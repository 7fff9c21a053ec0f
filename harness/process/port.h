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

/* Whether something accepts connections on 127.0.0.1 there. */
bool port_accepts(int number);

/* A non-blocking connection to that loopback port, or -1. The caller closes it. */
int port_connect(int number);

#endif
