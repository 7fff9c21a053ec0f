#include "harness/store/adapter.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LINE_LIMIT_MB = 16, QUOTED_BYTES = 200 };

struct adapter {
    struct loop *loop;
    struct process_tree *tree;
    struct log log;
    char *problem;

    int input; /* -1 once closed */
    json_int_t id;
    struct buffer request;
    size_t sent;

    struct pipe_reader output;
    struct buffer unread;
    struct buffer line; /* the last one taken */
    json_t *reply;
};

static void close_input(struct adapter *adapter)
{
    if (adapter->input < 0)
        return;
    loop_unwatch(adapter->loop, adapter->input);
    close(adapter->input);
    adapter->input = -1;
}

static void send_more(void *context, int fd, short events)
{
    (void)events;
    struct adapter *adapter = context;
    ssize_t size =
        write(fd, adapter->request.data + adapter->sent, adapter->request.size - adapter->sent);
    adapter->sent += size > 0 ? (size_t)size : 0;
    if (adapter->sent == adapter->request.size || (size < 0 && errno != EAGAIN))
        loop_unwatch(adapter->loop, fd);
}

static bool is_flooded(const struct adapter *adapter)
{
    return adapter->unread.size > (size_t)LINE_LIMIT_MB << 20;
}

static void take_output(void *context, const char *data, size_t size)
{
    struct adapter *adapter = context;
    if (!is_flooded(adapter))
        buffer_add(&adapter->unread, data, size);
}

static int open_log(struct adapter *adapter, struct world *world)
{
    char *path = log_path(world->logs, "store");
    int fd = log_open(&adapter->log, world->loop, path);
    free(path);
    return fd;
}

struct adapter *adapter_start(const struct subject *subject)
{
    struct adapter *adapter = allocate(sizeof *adapter);
    struct error error;
    int ends[2] = {-1, -1};
    adapter->loop = subject->world->loop;
    struct launch launch = {
        .output = pipe_reader_open(&adapter->output, adapter->loop, take_output, adapter),
        .errors = open_log(adapter, subject->world)};
    if (pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0) {
        launch.input = ends[0];
        adapter->tree = subject_start(subject->world, "run", NULL, launch, &error);
    } else {
        error_set(&error, "cannot make a pipe: %s", strerror(errno));
    }
    adapter->input = ends[1];
    adapter->problem = adapter->tree ? NULL : text_copy(error.text);
    close(ends[0]);
    close(launch.output);
    close(launch.errors);
    return adapter;
}

static void quote(struct buffer *message, const char *label, const struct buffer *text)
{
    const char *start = buffer_text(text);
    size_t size = strcspn(start, "\n");
    buffer_printf(message, "%s%.*s%s", label, size > QUOTED_BYTES ? QUOTED_BYTES : (int)size, start,
                  size > QUOTED_BYTES ? "…" : "");
}

/* `printed` is the offending output, or NULL. */
static void set_problem(struct adapter *adapter, const char *what, const struct buffer *printed)
{
    if (adapter->problem)
        return;
    struct buffer message = {0};
    buffer_printf(&message, "the adapter %s", what);
    if (printed)
        quote(&message, printed->size ? ": " : ": an empty line", printed);
    quote(&message, "\nIts last request: ", &adapter->request);
    buffer_printf(&message, "\nThe end of its standard error:");
    log_quote(&adapter->log, &message);
    adapter->problem = buffer_take(&message);
}

void adapter_reject(struct adapter *adapter, const char *reason)
{
    char *what = text_format("broke the protocol (%s)", reason);
    set_problem(adapter, what, &adapter->line);
    free(what);
}

static const char *line_end(const struct adapter *adapter)
{
    return memchr(buffer_text(&adapter->unread), '\n', adapter->unread.size);
}

static bool has_ended(void *context)
{
    const struct adapter *adapter = context;
    return !process_tree_is_alive(adapter->tree);
}

static bool has_replied_or_ended(void *context)
{
    return line_end(context) || is_flooded(context) || has_ended(context);
}

static void await(struct adapter *adapter, bool (*is_done)(void *), int64_t limit_ms)
{
    loop_wait(adapter->loop,
              &(struct wait){.is_done = is_done, .context = adapter, .limit_ms = limit_ms});
    pipe_reader_drain(&adapter->output);
}

static void set_problem_of_no_reply(struct adapter *adapter, int64_t limit_ms)
{
    struct error what;
    char *ending = describe_exit(adapter->tree->status);
    if (is_flooded(adapter))
        error_set(&what, "printed a line of over %d MB", LINE_LIMIT_MB);
    else if (has_ended(adapter))
        error_set(&what, "%s before it had replied", ending);
    else
        error_set(&what, "did not reply within %s; it must flush each line",
                  duration_format(limit_ms).text);
    set_problem(adapter, what.text, adapter->unread.size ? &adapter->unread : NULL);
    free(ending);
}

static void take_line(struct adapter *adapter)
{
    size_t size = (size_t)(line_end(adapter) - adapter->unread.data);
    struct buffer rest = {0};
    buffer_add(&rest, adapter->unread.data + size + 1, adapter->unread.size - size - 1);
    buffer_release(&adapter->line);
    buffer_add(&adapter->line, adapter->unread.data, size);
    buffer_release(&adapter->unread);
    adapter->unread = rest;
}

static void read_reply(struct adapter *adapter)
{
    struct error reason;
    take_line(adapter);
    json_decref(adapter->reply);
    adapter->reply =
        json_loadb(buffer_text(&adapter->line), adapter->line.size, JSON_REJECT_DUPLICATES, NULL);
    error_set(&reason, "\"id\" must be %lld", adapter->id);
    if (!json_is_object(adapter->reply))
        adapter_reject(adapter, "a line must be a JSON object; logs go to standard error");
    else if (member_integer(adapter->reply, "id") != adapter->id)
        adapter_reject(adapter, reason.text);
}

static void send_request(struct adapter *adapter, json_t *request)
{
    json_t *numbered = json_pack("{sI}", "id", ++adapter->id);
    json_object_update(numbered, request);
    char *text = json_to_text(numbered);
    buffer_release(&adapter->request);
    buffer_printf(&adapter->request, "%s\n", text);
    adapter->sent = 0;
    loop_watch(adapter->loop, adapter->input, POLLOUT, send_more, adapter);
    free(text);
    json_decref(numbered);
}

const json_t *adapter_ask(struct adapter *adapter, json_t *request, int64_t limit_ms)
{
    if (!adapter->problem) {
        send_request(adapter, request);
        await(adapter, has_replied_or_ended, limit_ms);
        if (line_end(adapter))
            read_reply(adapter);
        else
            set_problem_of_no_reply(adapter, limit_ms);
    }
    json_decref(request);
    return adapter->problem ? NULL : adapter->reply;
}

void adapter_finish(struct adapter *adapter, int64_t limit_ms)
{
    if (adapter->problem)
        return;
    close_input(adapter);
    await(adapter, has_replied_or_ended, limit_ms);
    char *ending = describe_exit(adapter->tree->status);
    if (adapter->unread.size)
        set_problem(adapter, "printed a line that nothing asked for", &adapter->unread);
    else if (!has_ended(adapter))
        set_problem(adapter, "did not exit when its input ended", NULL);
    else if (adapter->tree->status != 0)
        set_problem(adapter, ending, NULL);
    free(ending);
}

const char *adapter_problem(const struct adapter *adapter)
{
    return adapter->problem;
}

void adapter_free(struct adapter *adapter)
{
    process_tree_free(adapter->tree);
    close_input(adapter);
    pipe_reader_close(&adapter->output);
    log_close(&adapter->log);
    buffer_release(&adapter->request);
    buffer_release(&adapter->unread);
    buffer_release(&adapter->line);
    json_decref(adapter->reply);
    free(adapter->problem);
    free(adapter);
}
