/* Tells a call to a store from an answer, and both from a process tree's talk with itself. */
#include "harness/supervisor/task.h"

#include "harness/base/json.h"
#include "harness/supervisor/guarding.h"

#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

struct address {
    socklen_t size;
    union {
        struct sockaddr any;
        struct sockaddr_in inet; /* IPv6 keeps its port in the same place */
        struct sockaddr_un local;
        struct sockaddr_storage storage;
    };
};

_Static_assert(sizeof(struct address) <= CALL_SCRATCH_SIZE, "an address fits the scratch space");

static bool is_internet(const struct address *address)
{
    return address->any.sa_family == AF_INET || address->any.sa_family == AF_INET6;
}

bool sockets_format_address(const struct sockaddr *address, socklen_t size, char text[PATH_MAX])
{
    char host[INET6_ADDRSTRLEN + IF_NAMESIZE];
    char port[8];
    if (address->sa_family == AF_UNIX) {
        const char *path = ((const struct sockaddr_un *)address)->sun_path;
        snprintf(text, PATH_MAX, "%s%s", path[0] ? "" : "@", path[0] ? path : path + 1);
        return true;
    }
    if (getnameinfo(address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV))
        return false;
    /* The JVM reaches an IPv4 address through an IPv6 socket. */
    const char *plain = host + (text_starts(host, "::ffff:") ? strlen("::ffff:") : 0);
    snprintf(text, PATH_MAX, strchr(plain, ':') ? "[%s]:%s" : "%s:%s", plain, port);
    return true;
}

bool address_is_unix(const char *address)
{
    const char *colon = strrchr(address, ':');
    return !colon || address[0] == '@' || strchr(address, '/');
}

/* What is known of the socket behind a descriptor, borrowed. */
static json_t *find_socket(const struct task *task, const char *link)
{
    char name[64] = "";
    if (readlink(link, name, sizeof name - 1) < 0)
        name[0] = '\0';
    if (!json_object_get(task->tree->sockets, name))
        json_object_set_new(task->tree->sockets, name, json_object());
    return json_object_get(task->tree->sockets, name);
}

static json_t *socket_of(const struct task *task, int descriptor, char link[64])
{
    snprintf(link, 64, "/proc/%d/fd/%d", task->thread, descriptor);
    return find_socket(task, link);
}

bool process_tree_has_called(const struct process_tree *tree, int port)
{
    const char *name;
    json_t *socket;
    json_object_foreach (tree->sockets, name, socket) {
        const char *address = member_text(socket, "to");
        if (address && !address_is_unix(address) &&
            strtol(strrchr(address, ':') + 1, NULL, 10) == port)
            return true;
    }
    return false;
}

void supervisor_name_port(struct supervisor *supervisor, int port, const char *name)
{
    snprintf(supervisor->own_address, sizeof supervisor->own_address, "127.0.0.1:%d", port);
    supervisor->own_name = name;
}

/* Fills in who is called. False if the process tree calls itself. */
static bool name_destination(struct process_tree *tree, const char *address, struct step *step)
{
    /*
     * Looking for a listener is slow, so an owner is remembered, and an external service as false.
     * Any other owner that is missing may be about to listen.
     */
    if (!json_object_get(tree->destinations, address) &&
        guard_knows_as_external(tree->supervisor->guard, address))
        json_object_set_new(tree->destinations, address, json_false());
    bool is_external = json_is_false(json_object_get(tree->destinations, address));
    const char *owner = member_text(tree->destinations, address);
    if (text_is(address, tree->supervisor->own_address))
        owner = tree->supervisor->own_name;
    const struct process_tree *listener =
        owner || is_external ? NULL : listeners_find(tree->supervisor, address).tree;
    if (listener) {
        owner = listener == tree ? "" : listener->name;
        json_object_set_new(tree->destinations, address, json_string(owner));
    }
    step->foreign = !owner;
    snprintf(step->object, sizeof step->object, "%s", owner ? owner : address);
    return step->object[0] != '\0';
}

static bool has_protocol(const char *link, const char *name)
{
    char protocol[32] = "";
    getxattr(link, "system.sockprotoname", protocol, sizeof protocol - 1);
    return text_is(protocol, name);
}

static bool is_udp(const char *link)
{
    return has_protocol(link, "UDP") || has_protocol(link, "UDPv6");
}

/* Datagrams are name look-ups, metrics and logs: no store is reached that way. */
static bool is_for_datagrams(json_t *socket, const char *link)
{
    struct stat facts;
    if (!json_object_get(socket, "datagrams"))
        json_object_set_new(socket, "datagrams",
                            json_boolean(is_udp(link) || has_protocol(link, "NETLINK") ||
                                         (has_protocol(link, "UNIX") && stat(link, &facts) == 0 &&
                                          unix_socket_is_for_datagrams(facts.st_ino))));
    return member_flag(socket, "datagrams");
}

bool sockets_may_lead_out(const struct task *task, const char *link)
{
    const char *destination = member_text(find_socket(task, link), "to");
    struct step step;
    return is_udp(link) ||
           (destination && name_destination(task->tree, destination, &step) && step.foreign);
}

enum finding sockets_describe_connect(struct task *task, const struct syscall *call,
                                      struct step *step)
{
    struct address address = {.size = (socklen_t)call->arguments[2]};
    char text[PATH_MAX];
    char link[64];
    json_t *socket = socket_of(task, (int)call->arguments[0], link);
    if (is_for_datagrams(socket, link) || address.size > sizeof address.storage ||
        !tracee_read(task->thread, call->arguments[1], &address.storage, address.size) ||
        !sockets_format_address(&address.any, address.size, text))
        return NO_STEP;
    enum admission admission = guard_admit(task, text);
    if (admission == SYSTEM_SERVICE)
        return NO_STEP;
    step->kind = STEP_CONNECT;
    if (admission == ADMITTED) {
        json_object_set_new(socket, "to", json_from_text(text));
        conversations_begin(task, (int)call->arguments[0], link);
        return task->tree->watcher && name_destination(task->tree, text, step) ? IS_STEP : NO_STEP;
    }
    if (admission == NOT_ADMITTED)
        guard_refuse_address(guard_of(task), task->tree->name, text);
    step->foreign = true;
    snprintf(step->object, sizeof step->object, "%s", text);
    return IS_BARRED;
}

static void note_port(struct task *task, struct syscall *call)
{
    struct address address = {0};
    char link[64];
    bool known = call->result == 0 &&
                 tracee_read(task->thread, call_scratch(call), &address, sizeof address) &&
                 is_internet(&address);
    json_object_set_new(socket_of(task, (int)call->arguments[0], link),
                        call->number == SYS_getsockname ? "here" : "there",
                        json_integer(known ? ntohs(address.inet.sin_port) : 0));
    *call = task->entered;
    call_rewind(call);
}

/* The thread asks on our behalf: taking its socket would need a privilege that containers lack. */
static enum finding ask_port(struct task *task, int descriptor, const struct syscall *call,
                             long question)
{
    struct address blank = {.size = sizeof blank.storage};
    struct syscall ask = *call;
    if (!tracee_write(task->thread, call_scratch(call), &blank, sizeof blank))
        return NO_STEP;
    ask.number = question;
    ask.arguments[0] = descriptor;
    ask.arguments[1] = call_scratch(call) + offsetof(struct address, storage);
    ask.arguments[2] = call_scratch(call) + offsetof(struct address, size);
    task_go_and_return(task, call, &ask, note_port);
    return STILL_ASKING;
}

enum finding sockets_describe_write(struct task *task, int descriptor, const struct syscall *call,
                                    struct step *step)
{
    step->socket = strtoull(step->object + strlen("socket:["), NULL, 10);
    if (task->tree->answer_socket == step->socket) {
        step->kind = STEP_ANSWER;
        step->object[0] = '\0';
        return IS_STEP;
    }
    char link[64];
    json_t *socket = socket_of(task, descriptor, link);
    if (is_for_datagrams(socket, link))
        return NO_STEP;
    const char *destination = member_text(socket, "to");
    if (!json_object_get(socket, "here"))
        return ask_port(task, descriptor, call, SYS_getsockname);
    int here = (int)member_integer(socket, "here");
    if (destination) {
        step->kind = STEP_SEND;
        step->caller_port = here;
        step->conversation = conversations_find(task->tree, step->socket);
        commands_describe(step);
        return name_destination(task->tree, destination, step) ? IS_STEP : NO_STEP;
    }
    if (task->tree->port && task->tree->port != here)
        return NO_STEP;
    if (!json_object_get(socket, "there"))
        return ask_port(task, descriptor, call, SYS_getpeername);
    step->kind = STEP_ANSWER;
    step->caller_port = (int)member_integer(socket, "there");
    step->object[0] = '\0';
    return IS_STEP;
}
