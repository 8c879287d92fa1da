#include "tui/terminal.h"

#include "model/base/error.h"
#include "tui/keys.h"

#include <curses.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

#define MARK_PASTES "\033[?2004h"
#define UNMARK_PASTES "\033[?2004l"

static const int fatal_signals[] = { SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGQUIT };
static struct sigaction former_handlers[G_N_ELEMENTS(fatal_signals)];

static SCREEN *screen;
static FILE *input;
static bool away;
static struct sigaction own_stop_handler;

static void send_sequence(const char *sequence)
{
    fputs(sequence, stdout);
    fflush(stdout);
}

void terminal_leave(void)
{
    if (!screen || away)
        return;
    away = true;
    send_sequence(UNMARK_PASTES);
    endwin();
    /* On being continued, curses would draw over whoever has the terminal. */
    sigaction(SIGTSTP, &(struct sigaction){ .sa_handler = SIG_DFL }, &own_stop_handler);
}

void terminal_return(void)
{
    if (away)
        sigaction(SIGTSTP, &own_stop_handler, NULL);
    away = false;
    refresh();
    terminal_resize();
    send_sequence(MARK_PASTES);
}

/* Not safe in a signal handler, but the program is lost anyway, and the terminal need not be. */
static void restore_and_die(int number)
{
    if (number == SIGQUIT && away)
        return; /* it was meant for the program that has the terminal */
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &former_handlers[i], NULL);
    terminal_leave(); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
    raise(number);
}

/* Asked first, as a newterm that fails leaks its screen. */
static bool is_known(const char *name)
{
    int found = 0;
    if (!name || !*name || setupterm(name, STDOUT_FILENO, &found) != OK)
        return false;
    del_curterm(cur_term);
    return true;
}

/* A new terminal's name is seldom known at the far end of an SSH connection, and such terminals all imitate xterm. */
static SCREEN *open_screen(void)
{
    const char *names[] = { g_getenv("TERM"), "xterm-256color", "xterm", "vt100" };
    SCREEN *opened = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !opened; i++)
        opened = is_known(names[i]) ? newterm(names[i], stdout, input) : NULL;
    return opened;
}

/* The tarball includes a few terminfo entries, for a host that has none. */
static SCREEN *open_screen_with_bundled_terminfo(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (!program)
        return NULL;
    g_autofree char *directory = g_path_get_dirname(program);
    g_autofree char *bundled = g_build_filename(directory, "..", "share", "forester", "terminfo", NULL);
    g_setenv("TERMINFO", bundled, TRUE);
    return open_screen();
}

bool terminal_open(bool mouse, GError **error)
{
    input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re"); /* standard input may have held manifests */
    screen = input ? open_screen() : NULL;
    if (input && !screen)
        screen = open_screen_with_bundled_terminfo();
    if (!screen || !tigetstr("cup")) {
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT,
                    "the UI needs a terminal, but %s. `forester tree` prints the tree without one",
                    input ? "this one cannot move its cursor (check TERM)" : "there is none to read keys from");
        terminal_close();
        return false;
    }
    /* Until it has been ended once, ncurses writes after every move of the cursor: dozens of packets a frame. */
    endwin();
    refresh();
    raw();
    noecho();
    nonl();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    idlok(stdscr, true);
    typeahead(-1);
    keys_define();
    if (mouse) {
        mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
        mouseinterval(0);
    }
    send_sequence(MARK_PASTES);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &(struct sigaction){ .sa_handler = restore_and_die }, &former_handlers[i]);
    return true;
}

void terminal_close(void)
{
    /* If the shell has taken the terminal back, restoring it would stop the program for good. */
    signal(SIGTTOU, SIG_IGN);
    terminal_leave();
    g_clear_pointer(&screen, delscreen);
    if (input && input != stdin)
        fclose(input);
    input = NULL;
    clearerr(stdout); /* a terminal that has hung up is no failure of ours */
}

int terminal_input(void)
{
    return fileno(input);
}

void terminal_resize(void)
{
    struct winsize size;
    if (screen && !away && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0) {
        resize_term(size.ws_row, size.ws_col);
        clearok(curscr, true);
    }
}

bool terminal_is_away(void)
{
    return away;
}

void terminal_suspend(void)
{
    terminal_leave();
    kill(0, SIGTSTP);
    terminal_return();
}

void terminal_copy(const char *text)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    g_autofree char *sequence = g_strconcat("\033]52;c;", encoded, "\a", NULL);
    send_sequence(sequence);
}

void terminal_ring(void)
{
    if (!away)
        send_sequence("\a");
}
