#include "present/pages.h"

#include "client/text/yaml.h"
#include "model/base/json.h"
#include "model/forest/hierarchy.h"
#include "model/forest/object_json.h"
#include "model/hnc/inheritance.h"
#include "present/badges.h"
#include "present/problems_page.h"

enum { ANCESTORS_SHOWN = 12, CHILDREN_SHOWN = 24, PROBLEMS_SHOWN = 20, TREE_LABELS_SHOWN = 64 };

static void add_kind(struct page *page, const struct ns *ns)
{
    page_line(page, ROLE_DIM, "Kind");
    if (ns->unmanaged)
        page_cell(page, ROLE_TEXT, "unmanaged: %s", ns->unmanaged);
    else if (ns_external_manager(ns))
        page_cell(page, ROLE_TEXT, "external, managed by %s", ns_external_manager(ns));
    else if (ns_subnamespace_of(ns))
        page_cell(page, ROLE_TEXT, "subnamespace of %s", ns_subnamespace_of(ns));
    else
        page_cell(page, ROLE_TEXT, "full namespace%s", ns->parent ? "" : ", a root");
}

static void add_ancestry(struct page *page, const struct ns *ns)
{
    g_autoptr(GPtrArray) ancestry = ns_ancestry(ns);
    guint first = ancestry->len > ANCESTORS_SHOWN ? ancestry->len - ANCESTORS_SHOWN : 0;
    page_line(page, ROLE_DIM, "Ancestry");
    page_cell(page, ROLE_DIM, "%s", first || ((const struct ns *)ancestry->pdata[0])->in_cycle ? "… › " : "");
    for (guint i = first; i + 1 < ancestry->len; i++) {
        const struct ns *ancestor = ancestry->pdata[i];
        if (ns_is_out_of_sight(ancestor))
            page_add(page, ROLE_DIM, "%s (not visible)", ancestor->name);
        else if (!ancestor->self || ancestor->unmanaged)
            page_add(page, ROLE_ERROR, "%s (%s)", ancestor->name, ancestor->unmanaged ? "unmanaged" : "missing");
        else
            page_add(page, ROLE_TEXT, "%s", ancestor->name);
        page_add(page, ROLE_DIM, " › ");
    }
    page_add(page, ROLE_TEXT, "%s", ns->name);
    page_mark_abridgeable(page);
}

static void add_children(struct page *page, const struct ns *ns)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_VALUE (const struct ns, child, ns->children)
        g_ptr_array_add(names, (char *)child->name);
    g_autofree char *list = names_text(names, CHILDREN_SHOWN);
    g_autoptr(GPtrArray) subtree = ns_subtree(ns);
    page_line(page, ROLE_DIM, "Children");
    page_cell(page, names->len ? ROLE_TEXT : ROLE_DIM, "%s", names->len ? list : "none");
    page_mark_abridgeable(page);
    /* A leaf has a gap here, so that the rows below stay in place as the cursor moves. */
    page_line(page, ROLE_DIM, "%s", "");
    if (subtree->len - 1 > names->len)
        page_cell(page, ROLE_DIM, "(%u descendants)", subtree->len - 1);
}

static void add_cascade(struct page *page, const struct ns *ns)
{
    const struct ns *source = ns_cascade_source(ns);
    page_line(page, ROLE_DIM, "Cascading deletion: ");
    page_add(page, source ? ROLE_WARNING : ROLE_TEXT, "%s", source ? "enabled" : "disabled");
    if (source && source != ns)
        page_add(page, ROLE_INFO, "%s by %s", ns->hierarchy && ns->hierarchy->cascade ? " here and" : "", source->name);
}

void page_overview(struct page *page, const struct ns *ns)
{
    add_kind(page, ns);
    if (!ns->unmanaged) {
        add_ancestry(page, ns);
        add_children(page, ns);
    }
    const struct object *holder = ns_meta_holder(ns);
    const char *owner =
        holder && object_gitops_owner(holder) ? object_gitops_owner(holder) : object_gitops_owner(ns->self);
    if (owner) {
        page_line(page, ROLE_DIM, "Owner");
        page_cell(page, ROLE_TEXT, "%s", owner);
    }
    if (!ns->unmanaged)
        add_cascade(page, ns);
}

/* Text under a glyph's line, aligned with the words after the glyph. */
static void add_indented(struct page *page, enum role role, const char *text)
{
    page_line(page, role, "%s", " ");
    page_cell(page, role, "%s", text);
}

/* forester's own explanation comes first, since HNC's is often outdated or harder to read. */
static void add_message_of_hnc(struct page *page, const struct ns *ns, const char *reason)
{
    const struct condition *conditions = ns->hierarchy && ns->forest->from_cluster ? ns->hierarchy->conditions : NULL;
    for (const struct condition *condition = conditions; condition && condition->type; condition++) {
        if (!same(condition->reason, reason) || !condition->message || !*condition->message)
            continue;
        add_indented(page, ROLE_DIM, "HNC says: ");
        page_add(page, ROLE_DIM, "%s", condition->message);
        page_mark_secondary(page);
    }
}

static void add_problem(struct page *page, const struct ns *ns, const struct diagnostic *problem, const char *fix_key)
{
    bool is_here = same(problem->namespace, ns->name);
    bool halts_from_above = !ns_own_halt(ns) && problem_halts(problem, ns);
    g_autofree char *message = problem_sentence(problem->message, ns->forest);
    page_gap(page);
    page_line(page, halts_from_above ? ROLE_HALTED : level_role(problem->code->level), "%s",
              halts_from_above ? severity_glyph(SEVERITY_HALTED) : level_glyph(problem->code->level));
    if (halts_from_above)
        page_cell(page, ROLE_HALTED, ACTIVITIES_HALTED " by %s in %s", problem->code->name, problem->namespace);
    else
        page_cell(page, level_role(problem->code->level), "%s", problem->code->name);
    add_indented(page, ROLE_TEXT, message);
    if (is_here)
        add_message_of_hnc(page, ns, problem->code->name);
    if (!problem->advice)
        return;
    g_autofree char *advice = problem_sentence(problem->advice, ns->forest);
    if (!fix_key || problem->fix == FIX_NONE) {
        add_indented(page, ROLE_DIM, "Fix:");
    } else {
        g_autofree char *identity = problem_identity(problem);
        add_indented(page, ROLE_KEY, fix_key);
        page_link(page, identity);
    }
    page_cell(page, ROLE_TEXT, "%s", advice);
}

static void add_termination(struct page *page, const struct ns *ns)
{
    const struct ns *culprit = termination_culprit(ns);
    g_autofree char *obstacles = culprit == ns ? termination_obstacles(ns)
                                               : g_strdup_printf("It is waiting for %s to be deleted.", culprit->name);
    page_gap(page);
    page_line(page, ROLE_WARNING, "…");
    page_cell(page, ROLE_WARNING, "Terminating");
    add_indented(page, ROLE_TEXT, obstacles ? obstacles : "Its contents are being deleted.");
}

void page_status(struct page *page, const struct row *row, const GPtrArray *problems, const char *fix_key)
{
    const struct ns *ns = row->ns;
    g_autoptr(GPtrArray) own = problems_of_row(problems, row);
    bool explains_termination = false;
    for (guint i = 0; i < own->len; i++) {
        const struct diagnostic *problem = own->pdata[i];
        explains_termination |= problem->code == &CODE_STUCK_TERMINATING;
        if (i < PROBLEMS_SHOWN)
            add_problem(page, ns, problem, fix_key);
    }
    if (own->len > PROBLEMS_SHOWN)
        page_line(page, ROLE_DIM, "… and %u more problems", own->len - PROBLEMS_SHOWN);
    if (ns->self->deleting && !explains_termination)
        add_termination(page, ns);
    if (ns->unreadable) {
        page_gap(page);
        page_line(page, ROLE_WARNING, "?");
        page_cell(page, ROLE_WARNING,
                  "You do not have permission to read this namespace. Its parent lists it as a child.");
    }
}

static void add_value(struct page *page, const struct ns *ns, const struct managed_value *value)
{
    const char *shown = value->value ? value->value : value->own;
    page_line(page, ROLE_TEXT, "%s", value->key);
    page_cell(page, ROLE_TEXT, "%s", *shown ? shown : "\"\"");
    if (!value->value)
        page_cell(page, ROLE_WARNING, "! ignored: not a managed key");
    else if (value->source == ns)
        page_cell(page, ROLE_DIM, "%s", ns_anchor(ns) ? "own anchor" : "own");
    else
        page_cell(page, ROLE_INFO, "%s", value->source ? value->source->name : "an ancestor that you cannot see");
    if (value->own && !same(value->own, shown))
        page_add(page, ROLE_WARNING, " (overrides own: %s)", value->own);
}

static void add_values(struct page *page, const struct ns *ns, enum meta meta, bool shows_empty)
{
    g_autoptr(GArray) values = ns_managed_values(ns, meta);
    if (!values->len && !shows_empty)
        return;
    page_heading(page, meta == META_LABEL ? "Managed labels" : "Managed annotations");
    if (values->len)
        page_columns(page, "KEY\tVALUE\tFROM");
    else
        page_line(page, ROLE_DIM, "none");
    for (guint i = 0; i < values->len; i++)
        add_value(page, ns, &g_array_index(values, struct managed_value, i));
}

void page_labels(struct page *page, const struct ns *ns, bool shows_empty)
{
    add_values(page, ns, META_LABEL, shows_empty);
    add_values(page, ns, META_ANNOTATION, shows_empty);
}

static void add_other_values(struct page *page, const struct ns *ns, enum meta meta)
{
    g_autoptr(pair) values = ns_plain_meta(ns, meta);
    bool is_first = true;
    EACH_PAIR (pair, values) {
        if (!ns->unmanaged && forest_manages_key(ns->forest, meta, pair->key))
            continue;
        if (is_first)
            page_heading(page, meta == META_LABEL ? "Other labels" : "Other annotations");
        is_first = false;
        page_line(page, ROLE_TEXT, "%s", pair->key);
        page_cell(page, ROLE_TEXT, "%s", *pair->value ? pair->value : "\"\"");
    }
}

void page_other_labels(struct page *page, const struct ns *ns)
{
    add_other_values(page, ns, META_LABEL);
    add_other_values(page, ns, META_ANNOTATION);
}

/* forester keeps only placeholders for the finalizers and the deletion time, so they are left out. */
static void add_document(GString *yaml, cJSON *json)
{
    cJSON_DeleteItemFromObjectCaseSensitive(json_get(json, "metadata"), "finalizers");
    cJSON_DeleteItemFromObjectCaseSensitive(json_get(json, "metadata"), "deletionTimestamp");
    g_autofree char *text = yaml_write(json);
    g_string_append_printf(yaml, "%s%s", yaml->len ? "---\n" : "", text);
    cJSON_Delete(json);
}

static cJSON *with_tree_labels(const struct ns *ns)
{
    cJSON *json = object_to_json(ns->self);
    if (ns->self->deleting)
        json_add_text(json_section(json, "status"), "phase", "Terminating");
    int depth = 0;
    for (const struct ns *at = ns; at && !at->unmanaged && depth < TREE_LABELS_SHOWN;
         at = ns_inherits_from(at), depth++) {
        g_autofree char *key = g_strconcat(at->name, TREE_LABEL_SUFFIX, NULL);
        g_autofree char *value = g_strdup_printf("%d", depth);
        cJSON *labels = json_section(json_section(json, "metadata"), "labels");
        if (!json_get(labels, key))
            json_add_text(labels, key, value);
    }
    return json;
}

char *namespace_yaml(const struct ns *ns)
{
    GString *yaml = g_string_new(NULL);
    add_document(yaml, with_tree_labels(ns));
    if (ns->hierarchy)
        add_document(yaml, object_to_json(ns->hierarchy));
    if (ns_anchor(ns))
        add_document(yaml, object_to_json(ns_anchor(ns)));
    return g_string_free(yaml, false);
}
