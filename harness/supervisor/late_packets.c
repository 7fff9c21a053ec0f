/* Finds the TCP connections that wait for one of the kernel's timers, which keep real time. */
#include "harness/supervisor/clock.h"

#include "harness/supervisor/task.h"

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* ESTABLISHED, SYN_SENT, FIN_WAIT1 and CLOSE_WAIT. The header that names them clashes with ours. */
enum { SENDING_STATES = 1 << 1 | 1 << 2 | 1 << 4 | 1 << 8 };

enum { LONGEST_REPLY = 32768 };

/*
 * Nagle's algorithm keeps bytes back until a delayed acknowledgement comes. A listener whose queue
 * is full drops a new connection's packets, which are sent again later. Other bytes that are not
 * yet acknowledged have arrived, since loopback loses none.
 */
static bool is_late(const struct tcp_info *info)
{
    return info->tcpi_notsent_bytes || (info->tcpi_unacked && info->tcpi_bytes_acked <= 1);
}

static bool tells_of_late_packet(const struct supervisor *supervisor, const struct nlmsghdr *header)
{
    const struct inet_diag_msg *socket = NLMSG_DATA(header);
    struct tcp_info info = {0};
    long left = (long)NLMSG_PAYLOAD(header, sizeof *socket);
    for (const struct rtattr *part = (const void *)(socket + 1); RTA_OK(part, left);
         part = RTA_NEXT(part, left))
        if (part->rta_type == INET_DIAG_INFO)
            memcpy(&info, RTA_DATA(part),
                   RTA_PAYLOAD(part) < sizeof info ? RTA_PAYLOAD(part) : sizeof info);
    char inode[16];
    snprintf(inode, sizeof inode, "%u", socket->idiag_inode);
    return is_late(&info) && socket_is_ours(supervisor, inode);
}

static bool has_late_packet_in(const struct supervisor *supervisor, int kernel, uint8_t family)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 request;
    } question = {{sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP, 0, 0},
                  {.sdiag_family = family,
                   .sdiag_protocol = IPPROTO_TCP,
                   .idiag_ext = 1 << (INET_DIAG_INFO - 1),
                   .idiag_states = SENDING_STATES}};
    if (write(kernel, &question, sizeof question) < 0)
        return false;
    struct nlmsghdr reply[LONGEST_REPLY / sizeof(struct nlmsghdr)];
    for (ssize_t left; (left = read(kernel, reply, sizeof reply)) > 0;) {
        for (struct nlmsghdr *each = reply; NLMSG_OK(each, left); each = NLMSG_NEXT(each, left)) {
            if (each->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return false;
            if (tells_of_late_packet(supervisor, each))
                return true;
        }
    }
    return false;
}

bool supervisor_has_late_packet(const struct supervisor *supervisor)
{
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return false;
    bool has_one = has_late_packet_in(supervisor, kernel, AF_INET) ||
                   has_late_packet_in(supervisor, kernel, AF_INET6);
    close(kernel);
    return has_one;
}
