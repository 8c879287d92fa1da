/* forester mode, without arguments. */
#include "cli/loading.h"

#include "cli/output.h"
#include "present/pages.h"

enum exit_status list_modes(const struct options *options, char **words G_GNUC_UNUSED, GError **error)
{
    if (!same(options->output, "text")) {
        usage_fail(error, "the modes are listed only as text; forester snapshot -o json includes the HNCConfiguration");
        return EXIT_USAGE;
    }
    g_autoptr(source) loaded = source_read_once(options, NULL, false, error);
    if (!loaded)
        return exit_status_of(*error);
    g_autoptr(page) modes = page_new();
    page_modes(modes, loaded->forest);
    print_page(stdout, modes);
    return EXIT_DONE;
}
