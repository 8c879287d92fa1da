/* The one file that knows both front ends. */
#include "cli/help.h"

#include "cli/output.h"
#include "present/text.h"
#include "present/view_options.h"
#include "tui/tui.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static enum exit_status run_screen(const struct options *options, char **words, GError **error)
{
    if (!isatty(STDOUT_FILENO)) {
        usage_fail(error, "%s%sthe UI needs a terminal; `forester tree` prints the hierarchy instead",
                   *words ? *words : "", *words ? " is not a command, and " : "");
        return EXIT_USAGE;
    }
    g_auto(view_options) view = { 0 };
    if (!view_options_read(&view, options, error))
        return EXIT_USAGE;
    char *named[] = { options->namespace, NULL };
    struct tui_options screen = { .source = options_for_source(options),
                                  .theme = options->theme,
                                  .filter = options->filter,
                                  .selector = options->selector,
                                  .order = view.order,
                                  .label_keys = view.label_keys,
                                  .ascii = options->ascii,
                                  .wall = options->wall,
                                  .bell = options->bell,
                                  .mouse = !options->no_mouse };
    screen.source.roots = *words || !options->namespace ? words : named;
    struct tui_ending ending = { 0 };
    if (!tui_run(&screen, &ending, error))
        return exit_status_of(*error);
    if (ending.account)
        print_complaint(ending.account);
    g_free(ending.account);
    if (ending.signal) {
        signal(ending.signal, SIG_DFL);
        raise(ending.signal);
    }
    return ending.cut_short ? EXIT_UNREACHED : EXIT_DONE;
}

static enum exit_status dispatch(int count, char **arguments, GError **error)
{
    /* For the shells' completion scripts and the manual's generator. No namespace can have these names. */
    if (count > 1 && same(arguments[1], "__complete")) {
        print_completions(count - 1, arguments + 1);
        return EXIT_DONE;
    }
    if (count == 3 && same(arguments[1], "__reference")) {
        print_reference(arguments[2], tui_list_keys);
        return EXIT_DONE;
    }
    g_auto(options) parsed = { 0 };
    if (!options_parse(&parsed, count, arguments, error))
        return EXIT_USAGE;
    if (parsed.ascii)
        text_set_repertoire(REPERTOIRE_PLAIN_LINES);
    if (parsed.version)
        puts("forester " VERSION);
    else if (same(parsed.words[0], "help") && !parsed.first_is_literal)
        return run_help(parsed.words[1], error);
    else if (parsed.help)
        print_help(command_of(&parsed));
    else
        return command_run(&parsed, run_screen, error);
    return EXIT_DONE;
}

/* The first socket would get a closed stream's number, and then receive all that is printed. Each is opened in the
 * wrong direction, so that using it still fails. */
static void occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
            _exit(EXIT_USAGE);
}

int main(int count, char **arguments)
{
#ifdef __GLIBC__
    /* Unless this is set, glibc raises it, and each idle watch's large buffer then takes up memory that was in use. */
    mallopt(M_MMAP_THRESHOLD, 384 * 1024);
#endif
    occupy_closed_streams();
    signal(SIGXFSZ, SIG_IGN); /* a file past its size limit is then an error like a full disk */
    /* Only the character set: numbers and messages stay the same everywhere. */
    setlocale(LC_CTYPE, "");
    text_set_repertoire(g_get_charset(NULL) ? REPERTOIRE_UNICODE : REPERTOIRE_PLAIN_LINES);
    g_autoptr(GError) error = NULL;
    enum exit_status status = dispatch(count, arguments, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout))) {
        usage_fail(&error, "cannot write the output: %s", g_strerror(errno));
        status = EXIT_USAGE;
    }
    if (error)
        print_complaint(error->message);
    return (int)status;
}
