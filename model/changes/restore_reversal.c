/* Undoes what a restore wrote to one object of a namespace that existed before. It works from the journal's records. */
#include "model/changes/restore.h"

#include "model/base/json_diff.h"
#include "model/changes/common.h"
#include "model/changes/restoring.h"
#include "model/forest/object_json.h"
#include "model/plan/records.h"

static void delete_created(struct planner *planner, const struct object *target, const cJSON *record)
{
    const struct object *followed = forest_get(planner->after, target->resource, target->namespace, target->name);
    const struct lookup *lookup =
        lookups_get(planner->lookups, (struct query){ target->resource, target->namespace, .name = target->name });
    const char *uid = json_text(json_get(lookup_object(lookup), "metadata"), "uid");
    g_autofree char *title = object_title(target);
    if (lookup->why_not)
        plan_report(planner->plan, &CODE_UNREADABLE, NULL, "%s could not be read: %s", title, lookup->why_not);
    if (uid && !json_text(record, "uid") && target->resource != &ANCHORS)
        plan_report(planner->plan, &CODE_REMADE, title,
                    "The journal lacks the UID of %s, so forester cannot tell whether the restore or somebody else "
                    "created it. If the restore did, delete it with kubectl and undo again.",
                    title);
    if (!uid || !same(uid, json_text(record, "uid"))) /* it is gone, or is somebody else's */
        return;
    if (target->resource == &ANCHORS) {
        plan_report(planner->plan, &CODE_CANNOT_COME_BACK, title,
                    "%s stays, because its namespace would be deleted with it.", title);
        return;
    }
    plan_report(planner->plan, &CODE_DELETES_RESTORED, title,
                "%s will be deleted, with any changes made since the restore.", title);
    planner_note_loss(planner, "%s", title);
    if (followed)
        planner_write(planner, WRITE_DELETE, target->resource, target->namespace, target->name, NULL);
    else
        restoring_delete(planner, target, lookup_object(lookup), false);
}

static void revert_patch(struct planner *planner, const struct object *target, const cJSON *record)
{
    const struct object *current = forest_get(planner->after, target->resource, target->namespace, target->name);
    const cJSON *before = json_get(record, "before");
    if (!current || !cJSON_IsObject(before))
        return;
    g_autoptr(cJSON) json = object_to_json(current);
    g_autoptr(cJSON) now = json_touched(json, before);
    g_autoptr(cJSON) since = json_diff(now, json_get(record, "after"));
    g_autoptr(cJSON) left = json_diff(now, before);
    g_autofree char *title = object_title(target);
    if (!since->child)
        planner_write(planner, WRITE_PATCH, target->resource, target->namespace, target->name,
                      cJSON_Duplicate(before, true));
    else if (left->child)
        plan_report(planner->plan, &CODE_CHANGED_SINCE, title, "Somebody has changed %s since the restore.", title);
}

static void plan_reversal(struct planner *planner, const struct change *change)
{
    if (!change_has_records(change)) {
        plan_report(planner->plan, &CODE_UNSUPPORTED, NULL, "To reverse a restore, run forester undo instead.");
        return;
    }
    const cJSON *records = change->undoes->value;
    for (int i = cJSON_GetArraySize(records); i-- > 0;) {
        const cJSON *record = cJSON_GetArrayItem(records, i);
        const char *id = json_text(record, "resource");
        const struct resource *resource = id ? rest_mapper_find(planner->live->rest_mapper, id) : NULL;
        if (!resource || !json_text(record, "name"))
            continue;
        g_autoptr(object) target = object_new(resource, json_text(record, "namespace"), json_text(record, "name"));
        if (record_is(record, RECORD_CREATED))
            delete_created(planner, target, record);
        else if (record_is(record, RECORD_PATCHED))
            revert_patch(planner, target, record);
    }
}

static char *title(const struct change *change G_GNUC_UNUSED, const char *subject)
{
    return g_strdup_printf("Reverse a restore in %s", subject);
}

static void to_argv(struct argv *argv, const struct change *change)
{
    argv_begin(argv, "restore", NULL);
    argv_add_word(argv, change->value);
    argv_add_flag(argv, "--revert-in", change->namespace);
}

struct change *restore_reversal_new(const char *path, const char *namespace)
{
    struct change *reversal = change_new(&CHANGE_RESTORE_REVERSAL, namespace);
    reversal->value = g_strdup(path);
    return reversal;
}

const struct change_type CHANGE_RESTORE_REVERSAL = {
    .traits = MERGES_ON_UNDO,
    .title = title,
    .to_argv = to_argv,
    .needs = needs_only_tree,
    .plan = plan_reversal,
    .expect = expect_unknown,
    .awaited_status = awaits_only_effects,
    .shows_hnc_acting = effects_show_hnc_acting,
};
