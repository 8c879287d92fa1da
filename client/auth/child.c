#include "client/auth/child.h"

#include <errno.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { OUTPUT_LIMIT = 1 << 20, LINE_LIMIT = 4096, READ_SIZE = 4096, PIPE_CAPACITY = 1 << 16 };

struct inlet {
    int fd; /* -1 when there is none */
    guint source;
    GString *text;
};

struct child {
    struct child_order order;
    GPid pid;
    guint exit_source, timer;
    struct inlet output, errors;
    char *failure; /* why it was killed */
    bool has_modes;
    struct termios modes;
};

static void kill_child(struct child *child)
{
    kill(child->order.access == CHILD_DETACHED ? -child->pid : child->pid, SIGKILL);
}

static void give_up(struct child *child, char *failure)
{
    g_free(child->failure);
    child->failure = failure;
    if (child->exit_source)
        kill_child(child);
}

static void pass_lines(struct child *child, bool even_unfinished)
{
    GString *text = child->errors.text;
    while (text->len > 0) {
        const char *end = memchr(text->str, '\n', text->len);
        if (!end && !even_unfinished && text->len < LINE_LIMIT)
            return;
        size_t length = end ? (size_t)(end - text->str) + 1 : text->len;
        g_autofree char *line = g_strchomp(g_strndup(text->str, length));
        g_string_erase(text, 0, (gssize)length);
        if (*line)
            child->order.line(line, child->order.data);
    }
}

/* Reads what is in the pipe now. Returns false at its end. */
static bool take(struct child *child, struct inlet *inlet)
{
    char bytes[READ_SIZE];
    for (int taken = 0; inlet->fd >= 0 && taken < PIPE_CAPACITY; taken += READ_SIZE) {
        ssize_t length = read(inlet->fd, bytes, sizeof bytes);
        if (length <= 0)
            return length < 0 && (errno == EAGAIN || errno == EINTR);
        g_string_append_len(inlet->text, bytes, length);
        pass_lines(child, false);
        if (inlet->text->len > OUTPUT_LIMIT) {
            give_up(child, g_strdup("printed more than 1 MiB"));
            return false;
        }
    }
    return true;
}

static gboolean on_readable(int fd, GIOCondition condition, void *data)
{
    (void)condition;
    struct child *child = data;
    struct inlet *inlet = fd == child->output.fd ? &child->output : &child->errors;
    if (take(child, inlet))
        return G_SOURCE_CONTINUE;
    inlet->source = 0;
    return G_SOURCE_REMOVE;
}

static gboolean on_timeout(void *data)
{
    struct child *child = data;
    child->timer = 0;
    give_up(child, g_strdup_printf("did not finish within %g s", child->order.timeout_ms / 1000.0));
    return G_SOURCE_REMOVE;
}

static void open_inlet(struct child *child, struct inlet *inlet, int fd)
{
    inlet->fd = fd;
    inlet->text = g_string_new(NULL);
    if (fd >= 0 && g_unix_set_fd_nonblocking(fd, TRUE, NULL))
        inlet->source = g_unix_fd_add(fd, G_IO_IN, on_readable, child);
}

static void close_inlet(struct inlet *inlet)
{
    g_clear_handle_id(&inlet->source, g_source_remove);
    if (inlet->fd >= 0)
        close(inlet->fd);
    g_string_free(inlet->text, TRUE);
}

/* A program that dies at a password prompt leaves the terminal without echo. */
static void restore_terminal(const struct child *child)
{
    if (child->has_modes)
        tcsetattr(STDIN_FILENO, TCSANOW, &child->modes);
}

static void child_free(struct child *child)
{
    g_clear_handle_id(&child->timer, g_source_remove);
    close_inlet(&child->output);
    close_inlet(&child->errors);
    g_free(child->failure);
    g_free(child);
}

/* The run ends when the child exits. Its pipes may stay open for hours, in a browser that it started. */
static void on_ended(GPid pid, int status, void *data)
{
    (void)pid;
    struct child *child = data;
    child->exit_source = 0;
    take(child, &child->output);
    take(child, &child->errors);
    pass_lines(child, true);
    if (!child->failure && WIFSIGNALED(status))
        child->failure = g_strdup_printf("was ended by a signal (%s)", g_strsignal(WTERMSIG(status)));
    else if (!child->failure && WEXITSTATUS(status) != 0)
        child->failure = g_strdup_printf("exited with status %d", WEXITSTATUS(status));
    if (child->failure)
        restore_terminal(child);
    child->order.done(child->output.text, child->failure, child->order.data);
    child_free(child);
}

static void set_up(void *data)
{
    const struct child_order *order = data;
    if (order->access == CHILD_DETACHED)
        setsid();
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* on other systems, the child survives if forester is killed */
#endif
    /* An ignored signal stays ignored across exec, and Ctrl-C must end a prompt. */
    (void)signal(SIGINT, SIG_DFL);
    (void)signal(SIGQUIT, SIG_DFL);
}

struct child *child_start(const struct child_order *order, GError **error)
{
    g_autofree struct child *child = g_new0(struct child, 1);
    bool terminal = order->access == CHILD_TERMINAL;
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | (terminal ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
    int output = -1, errors = -1;
    child->order = *order;
    child->has_modes = terminal && tcgetattr(STDIN_FILENO, &child->modes) == 0;
    if (!g_spawn_async_with_pipes(NULL, order->argv, order->environment, flags, set_up, &child->order, &child->pid,
                                  NULL, &output, terminal ? NULL : &errors, error))
        return NULL;
    open_inlet(child, &child->output, output);
    open_inlet(child, &child->errors, errors);
    child->exit_source = g_child_watch_add(child->pid, on_ended, child);
    if (order->timeout_ms)
        child->timer = g_timeout_add(order->timeout_ms, on_timeout, child);
    return g_steal_pointer(&child);
}

void child_stop(struct child *child)
{
    if (!child)
        return;
    g_source_remove(child->exit_source);
    /* GLib may have reaped it already, and then the number is no longer ours to signal. */
    if (waitpid(child->pid, NULL, WNOHANG) == 0) {
        kill_child(child);
        while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    restore_terminal(child);
    child_free(child);
}
