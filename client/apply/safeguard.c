#include "client/apply/safeguard.h"

#include "client/apply/reviewed_items.h"

struct safeguard *safeguard_new(const char *backup_path)
{
    struct safeguard *safeguard = g_new0(struct safeguard, 1);
    safeguard->backup_path = g_strdup(backup_path);
    return safeguard;
}

void safeguard_free(struct safeguard *safeguard)
{
    backup_free(safeguard->backup);
    inventory_free(safeguard->inventory);
    inventory_free(safeguard->reread);
    reviewed_items_free(safeguard->reviewed);
    g_free(safeguard->new_items);
    g_free(safeguard->backup_path);
    g_free(safeguard);
}

static void drop_backup(struct safeguard *safeguard)
{
    if (safeguard->backup)
        backup_withdraw(safeguard->backup);
    g_clear_pointer(&safeguard->backup, backup_free);
}

/* The planner knows neither the inventory nor whether there is a backup, so this finding is added afterwards. */
static void warn_if_incomplete(void *data)
{
    struct run *run = data;
    const struct inventory *inventory = run->safeguard->inventory;
    const struct diagnostic *old = plan_finding(run->plan, &CODE_INCOMPLETE_BACKUP);
    bool is_due = run->safeguard->backup_path && run->source->is_cluster && inventory && inventory->is_done;
    g_autofree char *kinds = is_due ? inventory_unlisted_text(inventory) : NULL;
    if (old)
        g_ptr_array_remove(run->plan->findings, (void *)old);
    if (kinds)
        diagnostics_report(run->plan->findings, &CODE_INCOMPLETE_BACKUP, NULL,
                           "The backup would be incomplete. These cannot be listed, and any that exist are deleted "
                           "without being saved: %s.",
                           kinds);
    run->revision++;
}

void safeguard_set_backup(struct run *run, const char *path)
{
    drop_backup(run->safeguard);
    text_replace(&run->safeguard->backup_path, g_strdup(path));
    if (run->plan)
        warn_if_incomplete(run);
}

bool safeguard_offers_backup(const struct run *run)
{
    return run->plan && run->source->is_cluster && (plan_destroys(run->plan) || run->plan->endangered->len);
}

const struct backup *safeguard_saved_backup(const struct run *run)
{
    const struct backup *backup = run->safeguard->backup;
    return backup && backup->is_done && !backup->error ? backup : NULL;
}

void safeguard_follow_plan(struct run *run)
{
    struct safeguard *safeguard = run->safeguard;
    const GPtrArray *deleted = run->plan->deleted->len && !run->request.skips_inventory ? run->plan->deleted : NULL;
    if (safeguard->inventory && !inventory_is_of(safeguard->inventory, deleted))
        g_clear_pointer(&safeguard->inventory, inventory_free);
    if (deleted && !safeguard->inventory)
        safeguard->inventory = inventory_start(run->source, deleted, warn_if_incomplete, run);
    if (safeguard->backup && !safeguard->backup->error)
        drop_backup(safeguard);
    warn_if_incomplete(run);
}

bool safeguard_is_listing(const struct run *run)
{
    return run->safeguard->inventory && !run->safeguard->inventory->is_done;
}

void safeguard_note_confirmation(struct run *run)
{
    struct safeguard *safeguard = run->safeguard;
    drop_backup(safeguard);
    g_clear_pointer(&safeguard->reread, inventory_free);
    g_clear_pointer(&safeguard->new_items, g_free);
    g_clear_pointer(&safeguard->reviewed, reviewed_items_free);
    safeguard->part = NULL;
    if (!safeguard->inventory)
        return;
    safeguard->reviewed = reviewed_items_of(safeguard->inventory);
    EACH_ITEM (const struct write, write, run->plan->writes)
        reviewed_items_add_object(safeguard->reviewed, write->target->namespace, write->target->resource->id,
                                  write->target->name);
}

/* What has been read again that the confirmation does not cover, or NULL. A script's confirmation covers any object
 * that goes into its backup. */
static char *unconfirmed_items(const struct run *run)
{
    const struct safeguard *safeguard = run->safeguard;
    bool saves_unseen = run->request.is_unattended && safeguard->backup_path;
    return reviewed_items_excess(safeguard->reviewed, safeguard->reread,
                                 COUNT_UNLISTED | (saves_unseen ? IGNORE_NEW_OBJECTS : 0));
}

static enum safeguard_result recheck_inventory(struct run *run)
{
    struct safeguard *safeguard = run->safeguard;
    if (safeguard->new_items)
        return SAFEGUARD_STOP;
    if (!safeguard->inventory || (run->request.is_unattended && !safeguard->backup_path)) /* it was read just now */
        return SAFEGUARD_GO_AHEAD;
    if (!safeguard->reread)
        safeguard->reread = inventory_start(run->source, safeguard->inventory->namespaces, NULL, NULL);
    if (!safeguard->reread->is_done)
        return SAFEGUARD_WAIT;
    safeguard->new_items = unconfirmed_items(run);
    if (!safeguard->new_items)
        return SAFEGUARD_GO_AHEAD;
    inventory_free(safeguard->inventory);
    safeguard->inventory = g_steal_pointer(&safeguard->reread);
    return SAFEGUARD_STOP;
}

enum safeguard_result safeguard_before_writing(struct run *run)
{
    struct safeguard *safeguard = run->safeguard;
    enum safeguard_result result = safeguard->backup ? SAFEGUARD_GO_AHEAD : recheck_inventory(run);
    if (result != SAFEGUARD_GO_AHEAD || !safeguard->backup_path)
        return result;
    if (!safeguard->backup)
        safeguard->backup = backup_start(run->source, run->plan, safeguard->reread, safeguard->backup_path);
    if (!safeguard->backup->is_done)
        return SAFEGUARD_WAIT;
    return safeguard->backup->error ? SAFEGUARD_STOP : SAFEGUARD_GO_AHEAD;
}

static void turn_to_part(struct run *run, const struct part *part)
{
    struct safeguard *safeguard = run->safeguard;
    g_autoptr(GPtrArray) deleted = part_deleted_namespaces(run->plan, part);
    safeguard->part = part;
    safeguard->is_part_checked = false;
    g_clear_pointer(&safeguard->reread, inventory_free);
    if (deleted->len && safeguard->inventory)
        safeguard->reread = inventory_start(run->source, deleted, NULL, NULL);
}

static void mention_saved_newcomers(struct run *run)
{
    const struct safeguard *safeguard = run->safeguard;
    g_autofree char *newcomers =
        safeguard->reread ? reviewed_items_excess(safeguard->reviewed, safeguard->reread, 0) : NULL;
    if (newcomers)
        g_ptr_array_add(
            run->remarks,
            g_strdup_printf("These were created after the review, and are added to the backup: %s.", newcomers));
}

enum safeguard_result safeguard_before_part(struct run *run, const struct part *part, char **why)
{
    struct safeguard *safeguard = run->safeguard;
    struct backup *backup = safeguard->backup;
    if (part == run->plan->parts->pdata[0]) /* safeguard_before_writing has just done the same */
        return SAFEGUARD_GO_AHEAD;
    if (safeguard->part != part)
        turn_to_part(run, part);
    if (safeguard->reread && !safeguard->reread->is_done)
        return SAFEGUARD_WAIT;
    if (!safeguard->is_part_checked) {
        g_autofree char *unconfirmed = safeguard->reread ? unconfirmed_items(run) : NULL;
        if (unconfirmed) {
            *why = g_strdup_printf("it would now also delete %s, which the review did not show", unconfirmed);
            return SAFEGUARD_STOP;
        }
        safeguard->is_part_checked = true;
        mention_saved_newcomers(run);
        if (backup)
            backup_update(backup, run->plan, part, safeguard->reread);
    }
    if (backup && backup->is_updating)
        return SAFEGUARD_WAIT;
    if (backup && backup->update_error)
        *why = g_strdup_printf("the backup could not be updated: %s", backup->update_error->message);
    return *why ? SAFEGUARD_STOP : SAFEGUARD_GO_AHEAD;
}
