#include "present/access_page.h"

#include "model/hnc/problems.h"
#include "present/pages.h"

#define SEPARATOR "%" /* not allowed in the name of a binding or role */

GStrv access_link(const char *link)
{
    return link ? g_strsplit(link, SEPARATOR, LINK_PARTS) : NULL;
}

/* `ns` is NULL for a ClusterRoleBinding. The row has been begun. */
static void add_grant(struct page *page, const struct ns *ns, const struct grant *grant)
{
    const struct object *binding = grant->binding;
    g_autofree char *link = g_strjoin(SEPARATOR, ns ? ns->name : "", ns ? grant_source(grant) : "", binding->name,
                                      grant->role, grant->subject, NULL);
    page_cell(page, ROLE_TEXT, "%s", grant->role);
    page_cell(page, binding->inherited_from || !ns ? ROLE_INFO : ROLE_TEXT, "%s",
              ns ? grant_source(grant) : "the cluster");
    page_add(page, ROLE_DIM, " (%s)", binding->name);
    if (binding->inherited_from && ns_reason(ns, ACTIVITIES_HALTED))
        page_add(page, ROLE_HALTED, " not updated while halted");
    if (grant->is_void)
        page_add(page, ROLE_WARNING, " grants nothing: the Role is missing here");
    page_link(page, link);
}

bool access_query_matches(struct access_query query, const struct grant *grant)
{
    return (!query.subject || grant_admits(grant, query.subject)) && (!query.role || same(grant->role, query.role)) &&
           (!query.search || grant_matches_search(grant, query.search));
}

/* Kubernetes binds some fifty roles to its own components, which would hide the rest. Returns how many were left out.
 */
static guint keep_shown(GPtrArray *grants, struct access_query query)
{
    bool shows_all = !query.subject && !query.role && !query.search;
    guint folded = 0;
    for (guint i = grants->len; i-- > 0;) {
        const struct grant *grant = grants->pdata[i];
        bool is_folded = shows_all && grant_is_built_in(grant);
        folded += is_folded;
        if (is_folded || !access_query_matches(query, grant))
            g_ptr_array_remove_index(grants, i);
    }
    return folded;
}

static void mention_folded(struct page *page, guint count)
{
    if (count)
        page_line(
            page, ROLE_DIM,
            "Not shown: %u cluster-wide grant%s to Kubernetes' own components. forester access -o csv lists them.",
            count, plural(count));
}

void page_access(struct page *page, const struct ns *ns)
{
    if (page_why_unreadable(page, ns->forest, &ROLE_BINDINGS))
        page_gap(page);
    g_autoptr(GPtrArray) grants = ns_grants(ns);
    g_ptr_array_extend_and_steal(grants, cluster_grants(ns->forest));
    guint folded = keep_shown(grants, (struct access_query){ 0 });
    if (grants->len)
        page_columns(page, "SUBJECT\tROLE\tGRANTED BY");
    else if (!forest_why_unreadable(ns->forest, &ROLE_BINDINGS))
        page_line(page, ROLE_DIM, "No RoleBinding gives access here.");
    EACH_ITEM (const struct grant, grant, grants) {
        page_line(page, ROLE_TEXT, "%s", grant->subject);
        add_grant(page, grant->binding->namespace ? ns : NULL, grant);
    }
    page_gap(page);
    mention_folded(page, folded);
    if (!forest_knows_cluster_bindings(ns->forest))
        page_line(page, ROLE_DIM, "ClusterRoleBindings were not read, and may give more access.");
}

static void say_none_found(struct page *page, struct access_query query)
{
    if (query.search)
        page_line(page, ROLE_DIM, "No subject or role contains \"%s\".", query.search);
    else
        page_line(page, ROLE_DIM, "No binding that could be read gives %s%s%s%s here.",
                  query.subject ? query.subject : "", query.subject ? " " : "", query.role ? "the role " : "access",
                  query.role ? query.role : "");
    if (query.subject)
        page_line(page, ROLE_DIM, "forester does not know which groups a user is in.");
    if (query.role && !g_str_has_prefix(query.role, "Role/"))
        page_line(page, ROLE_DIM, "If %s is a Role and not a ClusterRole, write Role/%s.", query.role, query.role);
}

void page_access_across(struct page *page, const struct forest *forest, const GPtrArray *namespaces,
                        struct access_query query)
{
    guint most = query.most_rows;
    guint rows = 0;
    guint folded = 0;
    for (guint i = 0; i <= namespaces->len; i++) {
        const struct ns *ns = i ? namespaces->pdata[i - 1] : NULL;
        g_autoptr(GPtrArray) grants = ns ? ns_grants(ns) : cluster_grants(forest);
        folded += keep_shown(grants, query);
        EACH_ITEM (const struct grant, grant, grants) {
            if (!rows)
                page_columns(page, "NAMESPACE\tSUBJECT\tROLE\tGRANTED BY");
            if (++rows > most)
                continue;
            page_line(page, ns ? ROLE_TITLE : ROLE_WARNING, "%s", ns ? ns->name : "(all)");
            page_cell(page, ROLE_TEXT, "%s", grant->subject);
            add_grant(page, ns, grant);
        }
    }
    if (rows > most)
        page_line(page, ROLE_DIM, "… and %u more. forester access lists them all.", rows - most);
    if (!rows)
        say_none_found(page, query);
    mention_folded(page, folded);
}

static void add_caveat(struct page *page, const char *text)
{
    page_line(page, ROLE_WARNING, "?");
    page_cell(page, ROLE_WARNING, "%s", text);
}

void page_access_caveats(struct page *page, const struct forest *forest)
{
    page_why_unreadable(page, forest, &ROLE_BINDINGS);
    page_why_unreadable(page, forest, &ROLES);
    if (!forest_knows_cluster_bindings(forest))
        add_caveat(page, "ClusterRoleBindings could not be read, and may give more access.");
    if (forest->partial)
        add_caveat(page, "This is a partial view: it has only the subtrees that you can read.");
}
