#include "harness/base/json.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/child.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"

#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static struct list children;
static struct error error;

static void echo(int socket, const void *context)
{
    (void)context;
    json_t *message = channel_receive(socket);
    channel_send(socket, message);
    json_decref(message);
}

static void a_large_message_arrives_whole_and_an_end_is_noticed(void **state)
{
    (void)state;
    struct child *child = child_start(&children, echo, NULL, &error);
    json_t *message = json_pack("[o s%]", json_sprintf("%1000000d", 1), "a\0b", (size_t)3);
    assert_true(channel_send(child->socket, message));
    assert_ptr_equal(child_await(&children, -1), child);
    json_t *reply = channel_receive(child->socket);
    assert_true(json_equal(reply, message));
    assert_null(channel_receive(child->socket));
    child_end_all(&children);
    json_decref(reply);
    json_decref(message);
}

/* Tells the test, whose socket is `context`, whether its folder outlasted its parent. */
static void outlive_parent(int socket, const void *context)
{
    json_t *path = channel_receive(socket);
    channel_send(socket, path);
    poll(&(struct pollfd){.fd = stop_fd(), .events = POLLIN}, 1, -1);
    if (access(json_string_value(json_array_get(path, 0)), F_OK) == 0)
        channel_send(*(const int *)context, path);
    json_decref(path);
}

static void start_a_run_and_get_killed(int socket, const void *context)
{
    (void)context;
    stop_defer();
    struct scratch scratch;
    if (!scratch_open(&scratch, &error))
        return;
    struct list runners = {0};
    struct child *runner = child_start(&runners, outlive_parent, &socket, &error);
    channel_send(runner->socket, json_pack("[s]", scratch.path));
    channel_receive(runner->socket);
    raise(SIGKILL);
}

static void a_killed_run_stops_its_runners_and_then_loses_its_folder(void **state)
{
    (void)state;
    struct child *run = child_start(&children, start_a_run_and_get_killed, NULL, &error);
    json_t *path = channel_receive(run->socket);
    assert_non_null(path);
    assert_null(channel_receive(run->socket)); /* the janitor is the last to hold the other end */
    assert_int_equal(access(json_string_value(json_array_get(path, 0)), F_OK), -1);
    child_end_all(&children);
    json_decref(path);
}

static void scratch_folders_let_others_through_whatever_the_umask(void **state)
{
    (void)state;
    mode_t before = umask(077);
    struct scratch scratch;
    assert_true(scratch_open(&scratch, &error));
    char *world = subfolder_make(scratch.path, "world", SCRATCH_MODE, &error);
    umask(before);
    struct stat root;
    struct stat inner;
    assert_int_equal(stat(scratch.path, &root) | stat(world, &inner), 0);
    assert_int_equal(root.st_mode & 0777, 0711);
    assert_int_equal(inner.st_mode & 0777, 0711);
    scratch_close(&scratch);
    assert_int_equal(access(world, F_OK), -1);
    free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_message_arrives_whole_and_an_end_is_noticed),
        cmocka_unit_test(a_killed_run_stops_its_runners_and_then_loses_its_folder),
        cmocka_unit_test(scratch_folders_let_others_through_whatever_the_umask),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
