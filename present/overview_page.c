#include "present/pages.h"

#include "client/text/yaml.h"
#include "model/base/json.h"
#include "model/forest/hierarchy.h"
#include "model/forest/object_json.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/progress.h"
#include "present/badges.h"

enum { ANCESTORS_SHOWN = 12, CHILDREN_SHOWN = 24, ANCHORS_SHOWN = 20, TREE_LABELS_SHOWN = 64 };

static void add_kind(struct page *page, const struct ns *ns)
{
    page_line(page, ROLE_DIM, "Kind");
    if (ns->unmanaged)
        page_cell(page, ROLE_TEXT, "unmanaged: %s", ns->unmanaged);
    else if (ns_external_manager(ns))
        page_cell(page, ROLE_TEXT, "external: its place is managed by %s", ns_external_manager(ns));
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
    if (subtree->len - 1 > names->len)
        page_add(page, ROLE_DIM, " (%u below in all)", subtree->len - 1);
    page_mark_abridgeable(page);
}

static void add_cascade(struct page *page, const struct ns *ns)
{
    const struct ns *source = ns_cascade_source(ns);
    page_line(page, ROLE_DIM, "Cascade");
    if (!source) {
        page_cell(page, ROLE_TEXT, "off: a subnamespace would block deletion");
        return;
    }
    page_cell(page, ROLE_WARNING, "on");
    if (ns->hierarchy && ns->hierarchy->cascade)
        page_add(page, ROLE_TEXT, ", its own setting");
    if (source != ns)
        page_add(page, ROLE_INFO, ", inherited from %s", source->name);
    page_add(page, ROLE_TEXT, ": deleting it deletes its subnamespaces");
}

static void add_condition(struct page *page, const struct ns *ns, const char *type)
{
    const char *reason = ns_reason(ns, type);
    if (!reason)
        return;
    enum severity severity = same(type, ACTIVITIES_HALTED) ? ns_status(ns).severity : SEVERITY_WARNING;
    g_autofree char *explained = reason_explained(ns, reason);
    page_gap(page);
    page_line(page, severity_role(severity), "%s %s: %s", severity_glyph(severity), type, reason);
    page_remark(page, ROLE_TEXT, "%c%s.", g_ascii_toupper(*explained), explained + (*explained != '\0'));
    if (severity != SEVERITY_WARNING)
        page_remark(page, ROLE_TEXT, "No object here is copied, updated or revoked.");
    if (ns_condition(ns, type) && ns->forest->from_cluster && !same(explained, ns_condition(ns, type)->message)) {
        page_remark(page, ROLE_DIM, "HNC: %s", ns_condition(ns, type)->message);
        page_mark_abridgeable(page);
    }
}

static void add_bad_anchors(struct page *page, const struct ns *ns)
{
    int shown = 0;
    EACH_VALUE (const struct object, anchor, ns->anchors) {
        const char *state = anchor_shown_state(ns->forest, anchor);
        if (!state || same(state, STATE_OK) || shown++ >= ANCHORS_SHOWN)
            continue;
        g_autofree char *explained = anchor_explained(ns->forest, anchor);
        page_gap(page);
        if (anchor_is_pending(ns->forest, anchor))
            page_line(page, ROLE_DIM, "… Anchor %s: Pending", anchor->name);
        else
            page_line(page, ROLE_WARNING, "! Anchor %s: %s", anchor->name, state);
        page_remark(page, ROLE_TEXT, "%c%s.", g_ascii_toupper(*explained), explained + 1);
    }
}

void page_overview(struct page *page, const struct ns *ns)
{
    add_kind(page, ns);
    if (!ns->unmanaged) {
        add_ancestry(page, ns);
        add_children(page, ns);
        add_cascade(page, ns);
    }
    const struct object *holder = ns_meta_holder(ns);
    const char *owner =
        holder && object_gitops_owner(holder) ? object_gitops_owner(holder) : object_gitops_owner(ns->self);
    if (owner) {
        page_line(page, ROLE_DIM, "Owner");
        page_cell(page, ROLE_TEXT, "%s", owner);
    }
    add_condition(page, ns, ACTIVITIES_HALTED);
    add_condition(page, ns, BAD_CONFIGURATION);
    add_bad_anchors(page, ns);
    page_gap(page);
    if (ns->self->deleting) {
        const struct ns *culprit = termination_culprit(ns);
        g_autofree char *obstacles =
            culprit == ns ? termination_obstacles(ns) : g_strdup_printf("It waits for %s.", culprit->name);
        page_line(page, ROLE_WARNING, "… Terminating");
        page_remark(page, ROLE_TEXT, "%s", obstacles ? obstacles : "Its contents are being deleted.");
    }
    if (ns->unreadable)
        page_line(page, ROLE_WARNING, "? You may not read this namespace; only its parent's status names it.");
}

static void add_value(struct page *page, const struct ns *ns, const struct managed_value *value)
{
    const char *shown = value->value ? value->value : value->own;
    page_line(page, ROLE_TEXT, "%s", value->key);
    page_cell(page, ROLE_TEXT, "%s", *shown ? shown : "\"\"");
    if (!value->value)
        page_cell(page, ROLE_WARNING, "! not managed, so ignored");
    else if (value->source == ns)
        page_cell(page, ROLE_DIM, "%s", ns_anchor(ns) ? "own anchor" : "own");
    else
        page_cell(page, ROLE_INFO, "%s", value->source ? value->source->name : "an ancestor that you cannot see");
    if (value->own && !same(value->own, shown))
        page_add(page, ROLE_WARNING, " (overrides own: %s)", value->own);
}

static void add_values(struct page *page, const struct ns *ns, enum meta meta)
{
    g_autoptr(GArray) values = ns_managed_values(ns, meta);
    page_heading(page, meta == META_LABEL ? "Managed labels" : "Managed annotations");
    if (values->len)
        page_columns(page, "KEY\tVALUE\tFROM");
    else
        page_line(page, ROLE_DIM, "none");
    for (guint i = 0; i < values->len; i++)
        add_value(page, ns, &g_array_index(values, struct managed_value, i));
}

void page_labels(struct page *page, const struct ns *ns)
{
    add_values(page, ns, META_LABEL);
    add_values(page, ns, META_ANNOTATION);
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

/* A snapshot's stand-ins for the finalizers and the time of deletion would mislead here. */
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
