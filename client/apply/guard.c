#include "client/apply/guard.h"

#include "model/plan/engine.h"
#include "model/plan/simulation.h"

#define CHANGED "somebody else changed the cluster after the review"

static char *difference_in_effects(const GPtrArray *reviewed, const GPtrArray *fresh)
{
    guint at = 0;
    EACH_ITEM (const struct effect, effect, fresh) {
        while (at < reviewed->len && effect_order(&reviewed->pdata[at], &effect) < 0)
            at++;
        const struct effect *known = item_at(reviewed, at);
        if (!known || effect_order(&known, &effect) != 0 || !same(known->before, effect->before) ||
            !same(known->after, effect->after)) {
            g_autofree char *text = effect_text(effect);
            return g_strdup_printf(CHANGED ", and it would now do more: %s: %s", effect->namespace, text);
        }
    }
    return effects_equal(reviewed, fresh) ? NULL
                                          : g_strdup(CHANGED ", and it would no longer do just what was reviewed");
}

static const struct diagnostic *new_warning(const struct plan *reviewed, const struct part *part,
                                            const struct plan *fresh, bool is_first_write)
{
    EACH_ITEM (const struct diagnostic, finding, fresh->findings) {
        /* Halfway through a part, most warnings would be about its own unfinished work. */
        bool is_known = !finding->step || !is_first_write || finding->code->flags & NAMES_ENDANGERED_OBJECT;
        /* HNC counts a quota's usage late, so after a step that moved something the figures mean little. */
        is_known |= finding->code->flags & FOLLOWS_USAGE && (!finding->subject || part->step > 0);
        EACH_ITEM (const struct diagnostic, known, is_known ? NULL : reviewed->findings)
            is_known |=
                known->step == part->step + 1 && known->code == finding->code && same(known->subject, finding->subject);
        if (!is_known)
            return finding;
    }
    return NULL;
}

/* An object that the fresh plan may overwrite, and that the review did not warn of. */
static const struct object *newly_endangered(const struct plan *reviewed, const struct plan *fresh)
{
    g_autoptr(GHashTable) known = object_set_new();
    EACH_ITEM (const struct object, object, fresh->endangered->len ? reviewed->endangered : NULL)
        g_hash_table_add(known, object_ref(object));
    EACH_ITEM (const struct object, object, fresh->endangered)
        if (!g_hash_table_contains(known, object))
            return object;
    return NULL;
}

static char *difference(const struct plan *reviewed, guint position, const struct plan *fresh,
                        const struct forest *live)
{
    const struct part *part = reviewed->parts->pdata[((const struct write *)reviewed->writes->pdata[position])->part];
    const struct ns *ns = forest_namespace(live, part->change->namespace);
    guint end = part->first_write + part->write_count;
    if (ns && part->uid && ns->self->uid && !same(part->uid, ns->self->uid))
        return g_strdup_printf("somebody else has deleted %s and made it again", ns->name);
    if (!plan_allowed(fresh))
        return g_strdup_printf("it is no longer allowed: %s",
                               ((const struct diagnostic *)fresh->findings->pdata[0])->message);
    if (fresh->writes->len > end - position)
        return g_strdup(CHANGED ", and it would now take more writes");
    for (guint i = 0; i < fresh->writes->len; i++) {
        guint counterpart = end - fresh->writes->len + i;
        const struct write *write = reviewed->writes->pdata[counterpart];
        if (!write_equal(write, fresh->writes->pdata[i])) {
            g_autofree char *title = object_title(write->target);
            return g_strdup_printf("somebody else changed %s, or a value that would be written to it, after the review",
                                   title);
        }
        char *why = difference_in_effects(reviewed->write_effects->pdata[counterpart], fresh->write_effects->pdata[i]);
        if (why)
            return why;
    }
    const struct object *endangered = newly_endangered(reviewed, fresh);
    if (endangered) {
        g_autofree char *title = object_title(endangered);
        return g_strdup_printf(CHANGED ", and now %s may be overwritten", title);
    }
    const struct diagnostic *warning =
        fresh->writes->len ? new_warning(reviewed, part, fresh, position == part->first_write) : NULL;
    return warning ? g_strdup_printf(CHANGED ": %s", warning->message) : NULL;
}

enum guard_result guard_write(const struct plan *reviewed, guint position, const struct forest *live,
                              struct lookups *lookups, char **why)
{
    const struct part *part = reviewed->parts->pdata[((const struct write *)reviewed->writes->pdata[position])->part];
    g_autoptr(GPtrArray) steps = steps_of(part->change);
    bool finishes_creation = change_has(part->change, CREATES_NAMESPACE) && part->uid;
    struct plan_options options = { .begun = position > part->first_write || finishes_creation,
                                    .is_recheck = true,
                                    .lookups = lookups };
    g_autoptr(plan) fresh = plan_steps(live, steps, options);
    *why = difference(reviewed, position, fresh, live);
    if (*why)
        return GUARD_DIFFERS;
    return fresh->writes->len < part->first_write + part->write_count - position ? GUARD_NEEDLESS : GUARD_AS_REVIEWED;
}
