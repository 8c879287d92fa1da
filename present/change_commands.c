#include "present/change_commands.h"

#include "model/hnc/access.h"

static bool is_edit(const char *word)
{
    return strchr(word, '=') || g_str_has_suffix(word, "-");
}

static bool read_edits(struct pair **edits, char **words, bool may_remove, GError **error)
{
    for (char **word = words; word && *word; word++) {
        const char *equals = strchr(*word, '=');
        if (!g_utf8_validate(*word, -1, NULL))
            return usage_fail(error, "\"%s\" is not UTF-8", *word);
        if (!equals && !(may_remove && is_edit(*word)))
            return usage_fail(error, "\"%s\" is not KEY=VALUE%s", *word, may_remove ? " or KEY-" : "");
        g_autofree char *key = g_strndup(*word, equals ? (size_t)(equals - *word) : strlen(*word) - 1);
        pairs_set(edits, key, equals ? equals + 1 : NULL);
    }
    return true;
}

static struct change *with_flagged_values(const struct change_type *type, const struct options *options,
                                          const char *namespace, GError **error)
{
    g_autoptr(change) built = change_new(type, namespace);
    bool may_remove = type != &CHANGE_CREATE;
    if (!read_edits(&built->edits[META_LABEL], options->labels, may_remove, error) ||
        !read_edits(&built->edits[META_ANNOTATION], options->annotations, may_remove, error))
        return NULL;
    built->parent = g_strdup(options->parent);
    return g_steal_pointer(&built);
}

static bool check_place(const struct options *options, bool needs_parent, GError **error)
{
    if (options->parent && options->root)
        return usage_fail(error, "--parent and --root conflict, as a root has no parent; give %s",
                          needs_parent ? "--parent NAMESPACE alone" : "either --parent NAMESPACE or --root");
    if (options->root && needs_parent)
        return usage_fail(error, "give --parent NAMESPACE: a subnamespace cannot be a root, only a full namespace can");
    if (options->parent ? !*options->parent : !options->root)
        return usage_fail(error, needs_parent ? "give --parent NAMESPACE" : "give either --parent NAMESPACE or --root");
    return true;
}

static struct change *build_move(const struct options *options, char **words, GError **error)
{
    g_autoptr(change) move =
        check_place(options, options->reanchor, error) ? with_flagged_values(&CHANGE_MOVE, options, NULL, error) : NULL;
    if (!move)
        return NULL;
    move->reanchor = options->reanchor;
    return change_for_each(move, (const char *const *)words);
}

static struct change *build_create(const struct options *options, char **words, GError **error)
{
    struct change *create = check_place(options, !options->full && !options->like, error)
                                ? with_flagged_values(&CHANGE_CREATE, options, words[0], error)
                                : NULL;
    if (!create)
        return NULL;
    create->full = options->full;
    create->like = g_strdup(options->like);
    return create;
}

static struct change *build_delete(const struct options *options, char **words, GError **error G_GNUC_UNUSED)
{
    struct change *deletion = change_new(&CHANGE_DELETE, words[0]);
    deletion->parent = g_strdup(options->anchor_in);
    return deletion;
}

static struct change *build_meta(enum meta meta, const struct options *options, char **words, GError **error)
{
    g_autoptr(GPtrArray) namespaces = g_ptr_array_new();
    for (; *words && !is_edit(*words); words++)
        g_ptr_array_add(namespaces, *words);
    if (!namespaces->len || !*words) {
        usage_fail(error, "give the namespaces, then each %s as KEY=VALUE, or KEY- to remove it", meta_noun(meta));
        return NULL;
    }
    g_ptr_array_add(namespaces, NULL);
    g_autoptr(change) edit = with_flagged_values(&CHANGE_META, options, NULL, error);
    if (!edit || !read_edits(&edit->edits[meta], words, true, error))
        return NULL;
    return change_for_each(edit, (const char *const *)namespaces->pdata);
}

static struct change *build_label(const struct options *options, char **words, GError **error)
{
    return build_meta(META_LABEL, options, words, error);
}

static struct change *build_annotate(const struct options *options, char **words, GError **error)
{
    return build_meta(META_ANNOTATION, options, words, error);
}

static bool read_choice(bool *chosen, const char *word, const char *yes, const char *no, GError **error)
{
    *chosen = same(word, yes);
    return *chosen || same(word, no) || usage_fail(error, "give %s or %s, not \"%s\"", yes, no, word);
}

static struct change *build_cascade(const struct options *options G_GNUC_UNUSED, char **words, GError **error)
{
    g_autoptr(change) cascade = change_new(&CHANGE_CASCADE, words[0]);
    return read_choice(&cascade->on, words[1], "on", "off", error) ? g_steal_pointer(&cascade) : NULL;
}

static struct change *build_convert(const struct options *options G_GNUC_UNUSED, char **words, GError **error)
{
    g_autoptr(change) convert = change_new(&CHANGE_CONVERT, words[0]);
    return read_choice(&convert->full, words[1], "full", "sub", error) ? g_steal_pointer(&convert) : NULL;
}

static struct change *build_mode(const struct options *options, char **words, GError **error)
{
    const char *mode = NULL;
    for (const char *const *known = all_modes; words[1] && *known; known++)
        mode = g_ascii_strcasecmp(*known, words[1]) == 0 ? *known : mode;
    if (options->unset ? words[1] != NULL : !mode) {
        usage_fail(error, "give one of Propagate, AllowPropagate, Ignore, Remove and --unset");
        return NULL;
    }
    struct change *setting = change_new(&CHANGE_MODE, NULL);
    setting->resource = g_strdup(words[0]);
    setting->value = g_strdup(mode);
    return setting;
}

static struct change *build_propagate(const struct options *options, char **words, GError **error)
{
    const bool chosen[] = { options->select, options->tree_select, options->none, options->all, options->by_default };
    g_autoptr(change) exception = change_new(&CHANGE_PROPAGATE, options->namespace);
    int count = 0;
    for (enum exception each = 0; each <= EXCEPTION_DEFAULT; each++) {
        count += chosen[each];
        exception->exception = chosen[each] ? each : exception->exception;
    }
    g_auto(GStrv) reference = g_strsplit(words[0], "/", 2);
    if (!reference[0] || !reference[1])
        usage_fail(error, "name the object as RESOURCE/NAME, such as secrets/registry");
    else if (!options->namespace)
        usage_fail(error, "give the object's namespace with -n");
    else if (count != 1)
        usage_fail(error, "give one of --select, --tree-select, --none, --all and --default");
    if (*error)
        return NULL;
    exception->resource = g_strdup(reference[0]);
    exception->name = g_strdup(reference[1]);
    exception->value = g_strdup(options->select ? options->select : options->tree_select);
    return g_steal_pointer(&exception);
}

static struct change *build_quota(const struct options *options, char **words, GError **error)
{
    g_autoptr(change) quota = change_new(&CHANGE_QUOTA, words[0]);
    quota->name = g_strdup(words[1]);
    quota->remove = options->remove;
    if (is_edit(words[1])) {
        usage_fail(error, "give the quota's name before its limits, as in: quota %s NAME %s", words[0], words[1]);
        return NULL;
    }
    if (quota->remove == (words[2] != NULL)) {
        usage_fail(error, "give either limits, such as cpu=4 or memory-, or --delete");
        return NULL;
    }
    return read_edits(&quota->limits, words + 2, true, error) ? g_steal_pointer(&quota) : NULL;
}

static struct change *build_binding(const struct change_type *type, char **words, GError **error)
{
    g_autoptr(change) binding = change_new(type, words[0]);
    binding->role = g_strdup(words[1]);
    for (char **word = words + 2; *word; word++) {
        if (!subjects_add(&binding->subjects, *word)) {
            usage_fail(error, "\"%s\" is not " SUBJECT_FORMS, *word);
            return NULL;
        }
    }
    return g_steal_pointer(&binding);
}

static struct change *build_grant(const struct options *options, char **words, GError **error)
{
    struct change *grant = build_binding(&CHANGE_GRANT, words, error);
    if (grant)
        grant->name = g_strdup(options->binding);
    return grant;
}

static struct change *build_revoke(const struct options *options G_GNUC_UNUSED, char **words, GError **error)
{
    return build_binding(&CHANGE_REVOKE, words, error);
}

/* clang-format off */
const struct change_command change_commands[] = {
    { { "move", "NAMESPACE... --parent P | --root", "Give namespaces another parent", FLAGS_PLACE | FLAGS_MOVE | FLAGS_VALUES, 1, -1, -1, NULL }, .build = build_move },
    { { "create", "NAME --parent P [--like NAMESPACE]", "Create a subnamespace, a full namespace, or a copy of a subtree's shape", FLAGS_PLACE | FLAGS_CREATE | FLAGS_VALUES, 1, 1, 0, NULL }, .build = build_create },
    { { "delete", "NAMESPACE [--anchor-in P]", "Delete a namespace, or only a bad anchor", FLAGS_DELETE, 1, 1, 1, NULL }, .build = build_delete },
    { { "label", "NAMESPACE... K=V... K-...", "Set and remove managed labels", FLAGS_VALUES, 2, -1, -1, NULL }, .build = build_label },
    { { "annotate", "NAMESPACE... K=V... K-...", "Set and remove managed annotations", FLAGS_VALUES, 2, -1, -1, NULL }, .build = build_annotate },
    { { "cascade", "NAMESPACE on|off", "Allow or forbid cascading deletion", 0, 2, 2, 1, "on|off" }, .build = build_cascade },
    { { "convert", "NAMESPACE full|sub", "Make a namespace full, or a subnamespace of its parent", 0, 2, 2, 1, "full|sub" }, .build = build_convert },
    { { "mode", "RESOURCE[.GROUP] Propagate|AllowPropagate|Ignore|Remove | --unset", "Set how a resource propagates", FLAGS_MODE, 1, 2, 0, "Propagate|AllowPropagate|Ignore|Remove" }, .build = build_mode },
    { { "propagate", "RESOURCE[.GROUP]/NAME -n NAMESPACE --select S | --tree-select S | --none | --all | --default", "Set where one object propagates", FLAGS_PROPAGATE | FLAGS_NAMESPACE, 1, 1, 0, NULL }, .build = build_propagate },
    { { "quota", "NAMESPACE NAME RESOURCE=QUANTITY... RESOURCE-... | --delete", "Set or delete a hierarchical quota", FLAGS_QUOTA, 2, -1, 1, NULL }, .build = build_quota },
    { { "grant", "NAMESPACE CLUSTERROLE SUBJECT...", "Give group:NAME, user:NAME or serviceaccount:NAMESPACE/NAME a role in a subtree", FLAGS_GRANT, 3, -1, 1, NULL }, .build = build_grant },
    { { "revoke", "NAMESPACE CLUSTERROLE SUBJECT...", "Take such a role away, where it was granted", 0, 3, -1, 1, NULL }, .build = build_revoke },
    { { 0 }, .build = NULL },
};
/* clang-format on */
