/* Creates a subnamespace or a full namespace. */
#include "model/changes/common.h"
#include "model/forest/object_json.h"
#include "model/plan/records.h"

static void warn_of_wiped(struct planner *planner, const struct ns *existing, const struct change *change)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (own, ns_spec_meta(existing, meta))
            if (!pairs_get(change->edits[meta], own->key))
                plan_report(planner->plan, &CODE_LABELS_WIPED, NULL,
                            "The %s %s=%s of %s is not on the new SubnamespaceAnchor, so HNC will remove it.",
                            meta_noun(meta), own->key, own->value, existing->name);
}

static cJSON *patch_with_values(const struct change *change, const struct object *holder)
{
    cJSON *patch = cJSON_CreateObject();
    patch_spec_meta(patch, holder, change->edits);
    return patch;
}

static bool has_values(const struct ns *ns, const struct change *change)
{
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (edit, change->edits[meta])
            if (!same(pairs_get(ns_spec_meta(ns, meta), edit->key), edit->value))
                return false;
    return true;
}

/* HNC creates the Namespace of a subnamespace, and often the HierarchyConfiguration. They get the rest afterwards. */
static void add_metadata(struct planner *planner, const struct change *change)
{
    const char *name = change->namespace;
    g_autoptr(cJSON) namespace = change->object ? ordinary_metadata(change->object)
                                                : planner_recorded_manifest(planner, &NAMESPACES, NULL, name);
    g_autoptr(cJSON) hierarchy = planner_recorded_manifest(planner, &HIERARCHIES, name, HIERARCHY_NAME);
    if (!forest_namespace(planner->after, name))
        return;
    g_autofree char *keys = change->full ? NULL : metadata_keys_text(json_get(namespace, "metadata"));
    if (keys && planner_may(planner, "patch", &NAMESPACES, NULL))
        planner_add_metadata(planner, &NAMESPACES, NULL, name, json_get(namespace, "metadata"));
    else if (keys)
        plan_report(planner->plan, &CODE_NOT_SET, name, "You cannot edit Namespaces, so %s will not get %s.", name,
                    keys);
    planner_add_metadata(planner, &HIERARCHIES, name, HIERARCHY_NAME, json_get(hierarchy, "metadata"));
}

static bool create_full(struct planner *planner, const struct change *change, const struct ns *existing)
{
    const char *name = change->namespace;
    const char *mark = change->parent ? change->parent : "";
    bool resumes = existing && same(pairs_get(existing->self->meta[META_ANNOTATION], PENDING_PARENT), mark);
    if (!resumes) {
        cJSON *patch = change->object ? ordinary_metadata(change->object) : cJSON_CreateObject();
        json_add_text(json_section(json_section(patch, "metadata"), "annotations"), PENDING_PARENT, mark);
        if (!planner_write(planner, WRITE_CREATE, &NAMESPACES, NULL, name, patch))
            return false;
    }
    /* Below a halted ancestor, HNC would refuse even a write that changes nothing. */
    if (!resumes || !same(ns_parent_name(existing), change->parent) || !has_values(existing, change)) {
        cJSON *patch = patch_with_values(change, resumes ? existing->hierarchy : NULL);
        json_add_text_or_null(json_section(patch, "spec"), "parent", change->parent);
        if (!planner_write(planner, WRITE_PATCH, &HIERARCHIES, name, HIERARCHY_NAME, patch))
            return false;
    }
    return planner_write(planner, WRITE_PATCH, &NAMESPACES, NULL, name, patch_annotation(PENDING_PARENT, NULL));
}

static bool was_created(struct planner *planner, const struct ns *existing, const struct change *change)
{
    bool lacks_anchor = existing && !change->full && ns_subnamespace_of(existing) && !ns_anchor(existing);
    if (!planner->is_resumable || !ns_stands(existing) || lacks_anchor ||
        !same(ns_parent_name(existing), change->parent))
        return false;
    if (change->full == (ns_subnamespace_of(existing) != NULL) || !has_values(existing, change))
        plan_report(planner->plan, &CODE_EXISTS_OTHERWISE, change->namespace,
                    "%s already exists and is left as it is, although its kind, labels or annotations differ.",
                    change->namespace);
    return true;
}

static void plan_create(struct planner *planner, const struct change *change)
{
    if (!*change->namespace) {
        plan_report(planner->plan, &CODE_INVALID_NAME, "", "The name must not be empty.");
        return;
    }
    if ((change->parent || !change->full) && !planner_namespace(planner, change->parent ? change->parent : ""))
        return;
    const struct ns *existing = forest_namespace(planner->after, change->namespace);
    if (was_created(planner, existing, change)) {
        add_metadata(planner, change);
        return;
    }
    if (existing && !change->full && same(ns_subnamespace_of(existing), change->parent) && !ns_anchor(existing))
        warn_of_wiped(planner, existing, change);
    planner->part->is_conversion = planner->part->uid != NULL;
    /* Deleting an anchor that was made for an existing namespace would delete the namespace too. */
    struct change *undo = change_new(existing && !change->full ? &CHANGE_CONVERT : &CHANGE_DELETE, change->namespace);
    undo->full = true;
    planner_undo_with(planner, undo);
    bool is_allowed = change->full ? create_full(planner, change, existing)
                                   : planner_write(planner, WRITE_CREATE, &ANCHORS, change->parent, change->namespace,
                                                   patch_with_values(change, NULL));
    if (!is_allowed)
        return;
    planner_warn_overridden(planner, change);
    add_metadata(planner, change);
}

static char *title(const struct change *change, const char *subject)
{
    return g_strdup_printf("Create %snamespace %s%s%s", change->full ? "full " : "sub", subject,
                           change->parent ? " in " : "", change->parent ? change->parent : "");
}

struct change *change_recreating(const struct ns *ns)
{
    struct change *create = change_new(&CHANGE_CREATE, ns->name);
    create->parent = g_strdup(ns_parent_name(ns));
    create->full = !ns_anchor(ns);
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        create->edits[meta] = ns_own_meta(ns, meta);
    return create;
}

static void expect(struct expectations *all, const struct change *change)
{
    expect_parent(all, change->namespace, change->parent);
    expect_created(all, change->namespace);
    expect_kind(all, change->namespace, change->full);
    expect_edits(all, change);
    if (change_has_records(change)) /* the forest does not show whether it has its owners back */
        expect_unknown(all, change);
}

static struct change *parse(const struct arguments *arguments, GError **error)
{
    const char *like = argument_value(arguments, "like");
    g_autoptr(change) create = change_new(like ? &CHANGE_CLONE : &CHANGE_CREATE, arguments->words[0]);
    create->full = argument_is_set(arguments, "full");
    create->like = g_strdup(like);
    if (!arguments_read_parent(arguments, create, !create->full && !like, error) ||
        !arguments_read_edits(arguments, create, false, error))
        return NULL;
    return g_steal_pointer(&create);
}

void create_to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "create", change);
    argv_add_parent(argv, change);
    argv_add_switch(argv, "--full", change->full);
    argv_add_flag(argv, "--like", change->like);
    argv_add_edit_flags(argv, change);
}

/* clang-format off */
static const struct change_flag flags[] = {
    PARENT_FLAGS,
    { "full", NULL, "Create a full namespace, not a subnamespace" },
    { "like", "NAMESPACE", "Copy that subtree's namespaces, labels, annotations and quotas" },
    EDIT_FLAGS,
    { 0 },
};

static const struct change_command commands[] = {
    { { "create", "NAME --parent P [--like NAMESPACE]", "Create a subnamespace, a full namespace, or a copy of a subtree", 0, 1, 1, 0, NULL, flags,
        "create api --parent shop --label team=api\n"
        "create retail --parent globex --full\n"
        "create outlet --parent acme --like shop" }, parse },
    { { 0 }, NULL },
};
/* clang-format on */

const struct change_type CHANGE_CREATE = {
    .traits = SETS_PARENT | CREATES_NAMESPACE,
    .commands = commands,
    .title = title,
    .to_argv = create_to_argv,
    .needs = needs_only_tree,
    .plan = plan_create,
    .expect = expect,
    .awaited_status = awaits_tree_labels,
    .shows_hnc_acting = effects_show_hnc_acting,
};
