/* forester apply. */
#include "cli/changing.h"

#include "cli/expect.h"
#include "present/draft_file.h"

static enum exit_status run_apply(const struct options *options, char **words, GError **error)
{
    bool from_stdin = same(words[0], "-");
    if (from_stdin && options->files && g_strv_contains((const char *const *)options->files, "-")) {
        usage_fail(error, "standard input cannot hold both the draft and the manifests");
        return EXIT_USAGE;
    }
    g_autoptr(GPtrArray) steps = draft_read(words[0], error);
    g_autoptr(cJSON) expected = steps && options->expect ? expectation_read(options->expect, error) : NULL;
    if (!steps || (options->expect && !expected))
        return EXIT_USAGE;
    return run_request(
        options, &(struct request_to_change){ steps, from_stdin ? "stdin" : words[0], .expected = expected }, error);
}

const struct command COMMAND_APPLY = {
    .syntax = { "apply", "DRAFT|-", "Review and apply a draft, which is a file that lists changes",
                FLAGS_CHANGE | FLAGS_OUTPUT | FLAGS_APPLY, 1, 1, 0, NULL,
                .examples = "apply draft.yaml\napply draft.yaml --dry-run -o markdown\napply draft.yaml --expect "
                            "plan.json --yes" },
    .formats = "text|json|markdown|yaml",
    .run = run_apply,
};
