#include "client/config/options.h"

#include "model/base/duration.h"
#include "model/base/error.h"
#include "model/base/suggest.h"
#include "model/changes/kinds.h"

#include <getopt.h>
#include <stddef.h>

#define AT(field) offsetof(struct options, field)

enum { FIRST_LONG_ONLY = 256, POSITIONAL = 1 };

/* clang-format off */
static const struct flag common_flags[] = {
    { "kubeconfig", 0, FLAG_TEXT, AT(kube.kubeconfig), FLAGS_SOURCE, "FILE", "The kubeconfig file to use instead of KUBECONFIG or ~/.kube/config" },
    { "context", 0, FLAG_TEXT, AT(kube.context), FLAGS_SOURCE, "NAME", "The kubeconfig context to use" },
    { "cluster", 0, FLAG_TEXT, AT(kube.cluster), FLAGS_SOURCE, "NAME", "The kubeconfig cluster to use" },
    { "user", 0, FLAG_TEXT, AT(kube.user), FLAGS_SOURCE, "NAME", "The kubeconfig user to use" },
    { "server", 's', FLAG_TEXT, AT(kube.server), FLAGS_SOURCE, "URL", "The API server's address" },
    { "token", 0, FLAG_TEXT, AT(kube.token), FLAGS_SOURCE, "TOKEN", "A bearer token" },
    { "as", 0, FLAG_TEXT, AT(kube.as), FLAGS_SOURCE, "USER", "Impersonate a user" },
    { "as-group", 0, FLAG_LIST, AT(kube.as_groups), FLAGS_SOURCE, "GROUP", "Impersonate a group; repeatable" },
    { "as-uid", 0, FLAG_TEXT, AT(kube.as_uid), FLAGS_SOURCE, "UID", "Impersonate a UID" },
    { "certificate-authority", 0, FLAG_TEXT, AT(kube.certificate_authority), FLAGS_SOURCE, "FILE", "The only CA to trust" },
    { "client-certificate", 0, FLAG_TEXT, AT(kube.client_certificate), FLAGS_SOURCE, "FILE", "A client certificate" },
    { "client-key", 0, FLAG_TEXT, AT(kube.client_key), FLAGS_SOURCE, "FILE", "The key of the client certificate" },
    { "tls-server-name", 0, FLAG_TEXT, AT(kube.tls_server_name), FLAGS_SOURCE, "NAME", "The name to expect in the server's certificate" },
    { "insecure-skip-tls-verify", 0, FLAG_SWITCH, AT(kube.insecure_skip_tls_verify), FLAGS_SOURCE, NULL, "Do not check the server's certificate" },
    { "request-timeout", 0, FLAG_TEXT, AT(request_timeout), FLAGS_SOURCE, "DURATION", "How long to wait for a server that does not answer (default 20s)" },
    { "filename", 'f', FLAG_LIST, AT(files), FLAGS_SOURCE, "PATH", "Read manifests instead of a cluster, from a file, a directory or - for standard input; repeatable" },
    { "kustomize", 'k', FLAG_LIST, AT(file.kustomizations), FLAGS_SOURCE, "DIRECTORY", "Read the manifests that kustomize builds from this directory; repeatable" },
    { "load-restrictor", 0, FLAG_TEXT, AT(file.load_restrictor), FLAGS_SOURCE, "RULE", "Passed to kustomize; LoadRestrictionsNone allows files outside the directory" },
    { "exclude", 0, FLAG_LIST, AT(file.excluded), FLAGS_SOURCE, "GLOB", "Skip the files and directories that match; repeatable" },
    { "existing", 0, FLAG_LIST, AT(file.existing), FLAGS_SOURCE, "NAMESPACE", "A namespace that exists although the files do not define it; repeatable" },
    { "demo", 0, FLAG_SWITCH, AT(demo), FLAGS_SOURCE, NULL, "Use the built-in example instead of a cluster" },
    { "read-only", 0, FLAG_SWITCH, AT(read_only), FLAGS_SOURCE, NULL, "Send only GET requests; the same as FORESTER_READ_ONLY=1" },

    { "excluded-namespace", 0, FLAG_POLICY, AT(policy), FLAGS_POLICY, "NAME", "A namespace that is excluded from HNC; repeatable" },
    { "included-namespace-regex", 0, FLAG_POLICY, AT(policy), FLAGS_POLICY, "REGEX", "The namespaces that HNC manages" },
    { "managed-namespace-label", 0, FLAG_POLICY, AT(policy), FLAGS_POLICY, "REGEX", "Label keys that HNC manages; repeatable" },
    { "managed-namespace-annotation", 0, FLAG_POLICY, AT(policy), FLAGS_POLICY, "REGEX", "Annotation keys that HNC manages; repeatable" },
    { "nopropagation-label", 0, FLAG_POLICY, AT(policy), FLAGS_POLICY, "K=V", "A label that stops propagation; repeatable" },
    { "unpropagated-annotation", 0, FLAG_POLICY, AT(policy), FLAGS_POLICY, "KEY", "An annotation that HNC strips from what it propagates; repeatable" },
    { "unpropagated-label", 0, FLAG_POLICY, AT(policy), FLAGS_POLICY, "KEY", "A label that HNC strips from what it propagates; repeatable" },
    { "enable-hrq", 0, FLAG_POLICY, AT(policy), FLAGS_POLICY, NULL, "HNC enforces hierarchical quotas" },

    { "theme", 0, FLAG_TEXT, AT(theme), FLAGS_GENERAL, "NAME", "The colour theme of the UI" },
    { "ascii", 0, FLAG_SWITCH, AT(ascii), FLAGS_GENERAL, NULL, "Draw lines and glyphs in ASCII" },
    { "help", 'h', FLAG_SWITCH, AT(help), FLAGS_GENERAL, NULL, "Show help" },
    { "version", 0, FLAG_SWITCH, AT(version), FLAGS_GENERAL, NULL, "Show the version" },

    { "wall", 0, FLAG_SWITCH, AT(wall), FLAGS_SCREEN, NULL, "For a wall display: read-only, and always showing problems and activity" },
    { "bell", 0, FLAG_SWITCH, AT(bell), FLAGS_SCREEN, NULL, "Ring the terminal's bell when a new problem appears" },
    { "no-mouse", 0, FLAG_SWITCH, AT(no_mouse), FLAGS_SCREEN, NULL, "Do not capture the mouse, so that the terminal can select text" },
    { "namespace", 'n', FLAG_TEXT, AT(namespace), FLAGS_NAMESPACE, "NAMESPACE", "The namespace of the object, or the subtree to read if you cannot read all. With files, also the default namespace" },
    { "output", 'o', FLAG_TEXT, AT(output), FLAGS_OUTPUT, "FORMAT", "The output format" },
    { "filter", 0, FLAG_TEXT, AT(filter), FLAGS_TREE, "TERMS", "Show only the namespaces that match, with the same terms as / in the UI" },
    { "selector", 'l', FLAG_TEXT, AT(selector), FLAGS_TREE, "SELECTOR", "Show only the namespaces whose labels match" },
    { "label-columns", 'L', FLAG_LIST, AT(label_columns), FLAGS_TREE, "KEY", "Add a column for this label; repeatable" },
    { "sort-by", 0, FLAG_TEXT, AT(sort_by), FLAGS_TREE, "COLUMN", "Sort siblings by name, kind, age, descendants, quota, cascade, status or label:KEY. A leading - reverses the order" },
    { "all-namespaces", 'A', FLAG_SWITCH, AT(all_namespaces), FLAGS_TREE, NULL, "Show all namespaces, as in kubectl hns. This is the default without names" },
    { "contents", 0, FLAG_SWITCH, AT(contents), FLAGS_DESCRIBE, NULL, "Also list its resources, and what uses its sources. This sends one request for each kind" },
    { "subject", 0, FLAG_TEXT, AT(subject), FLAGS_ACCESS, "NAME", "Show only where this user, group or service account has access" },
    { "role", 0, FLAG_TEXT, AT(role), FLAGS_ACCESS, "NAME", "Show only who has this role" },

    { "dry-run", 0, FLAG_OPTIONAL, AT(dry_run), FLAGS_CHANGE, "client", "Show the plan and write nothing. With =client, also skip the server's dry run" },
    { "yes", 'y', FLAG_SWITCH, AT(yes), FLAGS_CHANGE, NULL, "Apply without asking; required without a terminal" },
    { "force", 0, FLAG_SWITCH, AT(force), FLAGS_CHANGE, NULL, "With --yes, also accept serious risks, such as overwriting an object or deleting several namespaces" },
    { "backup", 0, FLAG_TEXT, AT(backup), FLAGS_CHANGE, "FILE", "First save the objects that will be deleted or overwritten to this file, including Secrets" },
    { "show-requests", 0, FLAG_SWITCH, AT(show_requests), FLAGS_CHANGE, NULL, "Also print the HTTP requests" },
    { "timeout", 0, FLAG_TEXT, AT(timeout), FLAGS_CHANGE, "DURATION", "How long to wait for HNC while nothing changes (default 10s, or 60s for a deletion)" },

    { "strict", 0, FLAG_SWITCH, AT(strict), FLAGS_CHECK, NULL, "Also fail on a warning, or if there is nothing to check" },
    { "watch", 0, FLAG_SWITCH, AT(watch), FLAGS_CHECK, NULL, "Keep running, and print a line when a problem appears or is resolved" },
    { "metrics-file", 0, FLAG_TEXT, AT(metrics_file), FLAGS_CHECK, "FILE", "With --watch, keep Prometheus metrics in this file" },
    { "sync", 0, FLAG_TEXT, AT(sync), FLAGS_DIFF, "TOOL", "The tool that syncs the files: flux, argocd or kubectl" },
    { "base", 0, FLAG_LIST, AT(bases), FLAGS_DIFF, "PATH", "The previous version of the files; objects that are only there will be pruned; repeatable" },
    { "exit-code", 0, FLAG_SWITCH, AT(exit_code), FLAGS_DIFF, NULL, "Also exit 1 if the sync would change anything" },
    { "into", 0, FLAG_TEXT, AT(into), FLAGS_EXPORT, "DIRECTORY", "Write one directory for each namespace into this one. No file is overwritten" },
    { "expect", 0, FLAG_TEXT, AT(expect), FLAGS_APPLY, "PLAN.json", "Apply only if the plan still matches this saved output of --dry-run -o json" },
};
/* clang-format on */

static bool has_flag(const GArray *flags, const char *name)
{
    for (guint i = 0; i < flags->len; i++)
        if (same(g_array_index(flags, struct flag, i).name, name))
            return true;
    return false;
}

const struct flag *all_flags(void)
{
    static GArray *all;
    if (all)
        return &g_array_index(all, struct flag, 0);
    all = g_array_append_vals(g_array_new(true, true, sizeof(struct flag)), common_flags, G_N_ELEMENTS(common_flags));
    EACH_ITEM (const struct change_command, command, change_commands())
        for (const struct change_flag *own = command->syntax.own_flags; own && own->name; own++)
            if (!has_flag(all, own->name))
                g_array_append_val(all, ((struct flag){ own->name, 0, FLAG_OWN, 0, 0, own->value_name, own->help }));
    return &g_array_index(all, struct flag, 0);
}

bool syntax_takes(const struct syntax *syntax, enum flag_set sets, const struct flag *flag)
{
    for (const struct change_flag *own = syntax ? syntax->own_flags : NULL; own && own->name; own++)
        if (same(own->name, flag->name))
            return true;
    return flag->set & sets;
}

static void append(GStrv *list, char *word)
{
    guint length = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = word;
    (*list)[length + 1] = NULL;
}

static bool store(struct options *options, const struct flag *flag, const char *value, GError **error)
{
    void *field = (char *)options + flag->offset;
    g_ptr_array_add(options->given, (void *)flag);
    if (!flag->value_name && flag->kind != FLAG_POLICY && value && !same(value, "true") && !same(value, "false"))
        return usage_fail(error, "--%s takes true or false, not \"%s\"", flag->name, value);
    if (flag->kind == FLAG_OWN || flag->set == FLAGS_NAMESPACE)
        pairs_append(&options->own_flags, flag->name, value ? value : "true");
    switch (flag->kind) {
    case FLAG_OWN:
        break;
    case FLAG_SWITCH:
        *(gboolean *)field = !same(value, "false");
        break;
    case FLAG_TEXT:
    case FLAG_OPTIONAL:
        g_free(*(char **)field);
        *(char **)field = g_strdup(value ? value : "");
        break;
    case FLAG_LIST:
        append(field, g_strdup(value));
        break;
    case FLAG_POLICY:
        append(field, g_strconcat("--", flag->name, value ? "=" : NULL, value, NULL));
        break;
    }
    return true;
}

static void describe_for_getopt(GArray *long_options, GString *letters)
{
    const struct flag *flags = all_flags();
    for (const struct flag *flag = flags; flag->name; flag++) {
        int argument = flag->value_name && flag->kind != FLAG_OPTIONAL ? required_argument : optional_argument;
        g_array_append_val(long_options,
                           ((struct option){ flag->name, argument, NULL, FIRST_LONG_ONLY + (int)(flag - flags) }));
        if (flag->letter)
            g_string_append_printf(letters, "%c%s", flag->letter, flag->value_name ? ":" : "");
    }
}

static bool take(struct options *options, int code, const char *word, GError **error)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "=")); /* a value might be a credential */
    if (code == ':')
        return usage_fail(error, "%s needs a value", name);
    const struct flag *flags = all_flags();
    for (const struct flag *flag = flags; flag->name; flag++) {
        /* getopt takes any prefix of a name, which a later flag could make ambiguous. */
        if (code == FIRST_LONG_ONLY + (flag - flags) && same(name + 2, flag->name))
            return store(options, flag, optarg, error);
        if (flag->letter && code == flag->letter)
            return store(options, flag, optarg && optarg == word + 2 && *optarg == '=' ? optarg + 1 : optarg, error);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct flag *flag = flags; flag->name; flag++)
        g_ptr_array_add(names, (char *)flag->name);
    g_ptr_array_add(names, NULL);
    const char *meant = g_str_has_prefix(name, "--") ? word_meant(name + 2, (const char *const *)names->pdata) : NULL;
    return meant ? usage_fail(error, "unknown flag %s. Did you mean --%s?", name, meant)
                 : usage_fail(error, "unknown flag %s", name);
}

bool options_parse(struct options *options, int count, char **arguments, GError **error)
{
    g_autoptr(GArray) long_options = g_array_new(true, true, sizeof(struct option));
    g_autoptr(GString) letters = g_string_new("-:");
    describe_for_getopt(long_options, letters);
    options->given = g_ptr_array_new();
    options->words = g_new0(char *, 1);
    optind = 0;
    for (;;) {
        const char *word = arguments[MAX(optind, 1)];
        int code = getopt_long(count, arguments, letters->str, (struct option *)(void *)long_options->data, NULL);
        if (code == -1)
            break;
        if (code == POSITIONAL)
            append(&options->words, g_strdup(optarg));
        else if (!take(options, code, word, error))
            return false;
    }
    options->first_is_literal = !*options->words;
    for (int i = optind; i < count; i++)
        append(&options->words, g_strdup(arguments[i]));
    return true;
}

bool options_fit(const struct options *options, const struct syntax *syntax, enum flag_set also, GError **error)
{
    char **words = options->words + (*syntax->name != '\0');
    EACH_ITEM (const struct flag, flag, options->given)
        if (!syntax_takes(syntax, syntax->flags | also, flag))
            return *syntax->name ? usage_fail(error, "%s takes no --%s", syntax->name, flag->name)
                                 : usage_fail(error, "--%s needs a command%s%s", flag->name,
                                              *words ? ", and there is none called " : "", *words ? *words : "");
    int count = (int)g_strv_length(words);
    if (count < syntax->fewest_words || (syntax->most_words >= 0 && count > syntax->most_words))
        return usage_fail(error, "usage: forester %s %s", syntax->name, syntax->arguments);
    return true;
}

void options_clear(struct options *options)
{
    const struct flag *flags = all_flags();
    for (const struct flag *flag = flags; flag->name; flag++) {
        void *field = (char *)options + flag->offset;
        if (flag->kind == FLAG_TEXT || flag->kind == FLAG_OPTIONAL)
            g_clear_pointer((char **)field, g_free);
        else if (flag->kind == FLAG_LIST || flag->kind == FLAG_POLICY)
            g_clear_pointer((GStrv *)field, g_strfreev);
    }
    g_strfreev(options->words);
    pairs_free(options->own_flags);
    g_clear_pointer(&options->given, g_ptr_array_unref);
}

bool options_name_files(const struct options *options)
{
    return options->files || options->file.kustomizations;
}

struct source_options options_for_source(const struct options *options)
{
    const char *variable = g_getenv("FORESTER_READ_ONLY");
    bool by_environment = variable && *variable && !same(variable, "0") && g_ascii_strcasecmp(variable, "false") != 0;
    struct file_options file = options->file;
    file.namespace = options->namespace;
    return (struct source_options){ .kube = options->kube,
                                    .file = file,
                                    .files = options->files,
                                    .demo = options->demo,
                                    .read_only = options->read_only || options->wall || by_environment,
                                    .policy = options->policy };
}

int seconds_of(const char *text)
{
    if (!text)
        return 0;
    g_autofree char *with_unit = g_strconcat(text, *text && g_ascii_isdigit(text[strlen(text) - 1]) ? "s" : "", NULL);
    double seconds = duration_seconds(with_unit);
    return seconds < 0 ? -1 : (int)MIN(seconds + 0.999, 86400);
}
