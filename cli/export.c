/* forester export. */
#include "cli/loading.h"

#include "cli/output.h"
#include "client/files/export.h"
#include "client/text/yaml.h"
#include "present/pages.h"

/* kubectl applies a stream in order, so every Namespace comes before what is in it or names it. */
static void print_manifests(const GPtrArray *manifests, bool namespaces)
{
    EACH_ITEM (const struct exported, exported, manifests) {
        if (exported->is_namespace != namespaces)
            continue;
        g_autofree char *text = yaml_write(exported->manifest);
        printf("---\n%s", text);
    }
}

static enum exit_status run_export(const struct options *options, char **words, GError **error)
{
    if (options->into && !*options->into) {
        usage_fail(error, "--into needs a directory");
        return EXIT_USAGE;
    }
    g_autoptr(GHashTable) whole = whole_objects_new();
    struct options keeping = *options;
    keeping.file.whole = whole;
    keeping.read_only = true;
    g_autoptr(source) loaded = source_read_once(&keeping, words, false, error);
    g_autoptr(export) made = loaded ? export_new(loaded, (const char *const *)words, whole, error) : NULL;
    if (!made || (options->into && !export_write(made, options->into, error)))
        return exit_status_of(*error);
    g_autoptr(page) report = page_new();
    page_caveats(report, loaded->forest);
    EACH_ITEM (const char, omission, made->omissions) {
        page_line(report, ROLE_WARNING, "!");
        page_cell(report, ROLE_WARNING, "%s", omission);
    }
    if (options->into) {
        page_line(report, ROLE_OK, "wrote %u manifest%s to %s", made->manifests->len, plural(made->manifests->len),
                  options->into);
    } else {
        print_manifests(made->manifests, true);
        print_manifests(made->manifests, false);
    }
    print_page(stderr, report);
    return EXIT_DONE;
}

const struct command COMMAND_EXPORT = {
    .syntax = { "export", "[NAMESPACE...]", "Write the forest, or those subtrees, as manifests to keep in Git",
                FLAGS_EXPORT, 0, -1, -1, NULL,
                .examples = "export\n"
                            "export acme --into clusters/prod/" },
    .run = run_export,
};
