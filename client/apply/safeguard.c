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

void safeguard_set_backup(struct run *run, const char *path)
{
    drop_backup(run->safeguard);
    text_replace(&run->safeguard->backup_path, g_strdup(path));
    run->revision++;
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
        safeguard->inventory = inventory_start(run->source, deleted, NULL, NULL);
    if (safeguard_saved_backup(run) || (safeguard->backup && !safeguard->backup->is_done))
        drop_backup(safeguard);
}

bool safeguard_is_listing(const struct run *run)
{
    return run->safeguard->inventory && !run->safeguard->inventory->is_done;
}

void safeguard_note_confirmation(struct run *run)
{
    g_clear_pointer(&run->safeguard->reread, inventory_free);
    g_clear_pointer(&run->safeguard->new_items, g_free);
    drop_backup(run->safeguard);
}

static enum safeguard_result recheck_inventory(struct run *run)
{
    struct safeguard *safeguard = run->safeguard;
    if (safeguard->new_items)
        return SAFEGUARD_STOP;
    if (!safeguard->inventory || run->request.is_unattended)
        return SAFEGUARD_GO_AHEAD;
    if (!safeguard->reread)
        safeguard->reread = inventory_start(run->source, safeguard->inventory->namespaces, NULL, NULL);
    if (!safeguard->reread->is_done)
        return SAFEGUARD_WAIT;
    g_autoptr(reviewed_items) confirmed = reviewed_items_of(safeguard->inventory);
    safeguard->new_items = reviewed_items_excess(confirmed, safeguard->reread, COUNT_UNLISTED);
    if (!safeguard->new_items)
        return SAFEGUARD_GO_AHEAD;
    inventory_free(safeguard->inventory);
    safeguard->inventory = g_steal_pointer(&safeguard->reread);
    return SAFEGUARD_STOP;
}

enum safeguard_result safeguard_before_writing(struct run *run)
{
    struct safeguard *safeguard = run->safeguard;
    if (safeguard->backup_path && !safeguard->backup)
        safeguard->backup = backup_start(run->source, run->plan, safeguard->backup_path);
    if (safeguard->backup && !safeguard->backup->is_done)
        return SAFEGUARD_WAIT;
    return safeguard->backup && safeguard->backup->error ? SAFEGUARD_STOP : recheck_inventory(run);
}

enum safeguard_result safeguard_before_part(struct run *run G_GNUC_UNUSED, const struct part *part G_GNUC_UNUSED,
                                            char **why G_GNUC_UNUSED)
{
    return SAFEGUARD_GO_AHEAD;
}
