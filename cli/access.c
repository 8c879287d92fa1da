/* forester access. */
#include "cli/loading.h"

#include "cli/csv.h"
#include "cli/output.h"
#include "model/base/error.h"
#include "model/base/json.h"
#include "model/forest/hierarchy.h"
#include "present/access_page.h"

static const char *const fields[] = { "namespace", "subject", "role", "binding", "from" };

static void print_row(const struct ns *ns, const struct grant *grant, bool as_json, guint *count)
{
    const char *const cells[] = { ns->name, grant->subject, grant->role, grant->binding->name, grant_source(grant) };
    if (!as_json) {
        print_csv_row(cells, G_N_ELEMENTS(cells));
        return;
    }
    g_autoptr(cJSON) row = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        json_add_text_or_null(row, fields[i], cells[i]);
    g_autofree char *text = json_print(row);
    printf("%s\n%s", (*count)++ ? "," : "", text);
}

static GPtrArray *in_force(GPtrArray *grants, struct access_query query)
{
    for (guint i = grants->len; i-- > 0;)
        if (((struct grant *)grants->pdata[i])->is_void || !access_query_matches(query, grants->pdata[i]))
            g_ptr_array_remove_index(grants, i);
    return grants;
}

/* Row by row, since every ClusterRoleBinding has one for every namespace. */
static void print_rows(const struct forest *forest, const GPtrArray *namespaces, struct access_query query,
                       bool as_json)
{
    g_autoptr(GPtrArray) everywhere = in_force(cluster_grants(forest), query);
    guint count = 0;
    EACH_ITEM (const struct ns, ns, namespaces) {
        g_autoptr(GPtrArray) grants = in_force(ns_grants(ns), query);
        EACH_ITEM (const struct grant, grant, grants)
            print_row(ns, grant, as_json, &count);
        EACH_ITEM (const struct grant, grant, everywhere)
            print_row(ns, grant, as_json, &count);
    }
}

static void print_as_json(const struct forest *forest, const GPtrArray *namespaces, struct access_query query)
{
    g_autoptr(cJSON) unread = cJSON_CreateObject();
    json_add_text(unread, ROLE_BINDINGS.id, forest_why_unreadable(forest, &ROLE_BINDINGS));
    json_add_text(unread, ROLES.id, forest_why_unreadable(forest, &ROLES));
    json_add_text(unread, CLUSTER_ROLE_BINDINGS.id, forest_knows_cluster_bindings(forest) ? NULL : "could not be read");
    g_autofree char *text = json_print(unread);
    printf("{\"partial\": %s, \"unread\": %s, \"access\": [", forest->partial ? "true" : "false", text);
    print_rows(forest, namespaces, query, true);
    puts("\n]}");
}

static GPtrArray *namespaces_asked(const struct forest *forest, char **names, GError **error)
{
    g_autoptr(GPtrArray) namespaces = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (char **name = names; *name; name++) {
        const struct ns *ns = forest_namespace(forest, *name);
        if (!ns || ns->unreadable) {
            g_set_error(error, FORESTER_ERROR, ERROR_REFUSED, "there is no namespace \"%s\"%s", *name,
                        forest->partial ? " that you may read" : "");
            return NULL;
        }
        if (g_hash_table_add(seen, (void *)ns))
            g_ptr_array_add(namespaces, (void *)ns);
    }
    g_autoptr(GArray) rows = *names ? NULL : forest_outline(forest, NULL);
    for (guint i = 0; rows && i < rows->len; i++)
        g_ptr_array_add(namespaces, (void *)g_array_index(rows, struct outline_row, i).ns);
    return g_steal_pointer(&namespaces);
}

static enum exit_status run_access(const struct options *options, char **words, GError **error)
{
    if (options->subject && !*options->subject) {
        usage_fail(error, "--subject takes a name, or " SUBJECT_FORMS);
        return EXIT_USAGE;
    }
    if (options->role && !*options->role) {
        usage_fail(error, "--role takes the name of a ClusterRole, or Role/NAME");
        return EXIT_USAGE;
    }
    struct access_query query = { options->subject, options->role, .most_rows = G_MAXUINT };
    struct source_options wanted = options_for_source(options);
    wanted.roots = words;
    wanted.tree_only = wanted.once = true;
    wanted.besides = (const struct resource *const[]){ &ROLE_BINDINGS, &ROLES, &CLUSTER_ROLE_BINDINGS, NULL };
    g_autoptr(source) loaded = source_load(options, wanted, error);
    g_autoptr(GPtrArray) namespaces = loaded ? namespaces_asked(loaded->forest, words, error) : NULL;
    if (!namespaces)
        return exit_status_of(*error);
    if (same(options->output, "json")) {
        print_as_json(loaded->forest, namespaces, query);
    } else if (same(options->output, "csv")) {
        print_csv_row(fields, G_N_ELEMENTS(fields));
        print_rows(loaded->forest, namespaces, query, false);
    } else {
        g_autoptr(page) table = page_new();
        page_access_across(table, loaded->forest, namespaces, query);
        print_page(stdout, table);
    }
    g_autoptr(page) caveats = page_new();
    page_access_caveats(caveats, loaded->forest);
    print_page(stderr, caveats);
    return EXIT_DONE;
}

const struct command COMMAND_ACCESS = {
    .syntax = { "access", "[NAMESPACE...] [--subject NAME] [--role NAME]",
                "List who has which role in each namespace, and where it is granted", FLAGS_OUTPUT | FLAGS_ACCESS, 0,
                -1, -1, NULL,
                .examples = "access shop\n"
                            "access --subject group:acme-sre\n"
                            "access --role admin -o csv" },
    .formats = "text|json|csv",
    .run = run_access,
};
