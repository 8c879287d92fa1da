/* Each step claims some facts, and a later claim on a fact replaces an earlier one. The first steps can have been
 * done if all that they then claim is so. */
#include "model/plan/resume.h"

#include "model/forest/hierarchy.h"
#include "model/hnc/access.h"
#include "model/hnc/inheritance.h"
#include "model/hnc/quota.h"

struct claims {
    GHashTable *untrue;  /* the facts about one namespace that are claimed, and are not so */
    GPtrArray *children; /* names that have been claimed to be below it */
    const char *parent;
    bool is_placed;
};

struct tally {
    const struct forest *forest;
    GHashTable *by_name;
    GPtrArray *absent; /* names that are claimed to exist, and do not */
    guint untrue;
    bool has_created, has_deleted, has_sign;
    bool is_on_record; /* the step at hand is known to have been written */
};

const struct object *ns_going_by(const struct ns *ns)
{
    const struct object *anchor = ns_anchor(ns);
    if (anchor && anchor->deleting)
        return anchor;
    return ns->self->deleting ? ns->self : NULL;
}

bool ns_stands(const struct ns *ns)
{
    return ns && !ns_going_by(ns) && !pairs_find(ns->self->meta[META_ANNOTATION], PENDING_PARENT);
}

static void claims_free(void *data)
{
    struct claims *claims = data;
    g_hash_table_unref(claims->untrue);
    g_ptr_array_unref(claims->children);
    g_free(claims);
}

static struct claims *claims_on(struct tally *tally, const char *name)
{
    struct claims *claims = g_hash_table_lookup(tally->by_name, name);
    if (claims)
        return claims;
    claims = g_new0(struct claims, 1);
    claims->untrue = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    claims->children = g_ptr_array_new();
    g_hash_table_insert(tally->by_name, (void *)name, claims);
    return claims;
}

/* Takes the fact. */
static void claim(struct tally *tally, const char *name, char *fact, bool is_so)
{
    GHashTable *untrue = claims_on(tally, name)->untrue;
    tally->untrue -= g_hash_table_remove(untrue, fact);
    if (is_so)
        g_free(fact);
    else
        tally->untrue += g_hash_table_add(untrue, fact);
}

static gboolean has_prefix(void *fact, void *value G_GNUC_UNUSED, void *prefix)
{
    return g_str_has_prefix(fact, prefix);
}

static void withdraw(struct tally *tally, const char *name, const char *prefix)
{
    tally->untrue -= g_hash_table_foreach_remove(claims_on(tally, name)->untrue, has_prefix, (void *)prefix);
}

/* A deletion excuses what is claimed of the namespaces that may have gone along. */
static void claim_deletion(struct tally *tally, const char *name, const struct ns *ns)
{
    g_autoptr(GPtrArray) gone = g_ptr_array_new();
    g_ptr_array_add(gone, (void *)name);
    EACH_ITEM (char, absent, tally->absent)
        if (!claims_on(tally, absent)->is_placed)
            g_ptr_array_add(gone, absent);
    g_ptr_array_set_size(tally->absent, 0);
    EACH_ITEM (const char, member, gone) {
        GPtrArray *children = claims_on(tally, member)->children;
        withdraw(tally, member, "");
        EACH_ITEM (char, child, children)
            if (same(claims_on(tally, child)->parent, member) && !ns_stands(forest_namespace(tally->forest, child)))
                g_ptr_array_add(gone, child);
        g_ptr_array_set_size(children, 0);
    }
    bool is_gone = !ns || ns_going_by(ns);
    claim(tally, name, g_strdup("exists"), is_gone);
    tally->has_sign |= is_gone && !tally->has_created;
    tally->has_deleted = true;
}

static void claim_kind(struct tally *tally, const char *name, const struct ns *ns, bool full)
{
    bool keeps_anchor = ns && ns->parent && forest_get(tally->forest, &ANCHORS, ns->parent->name, name);
    claim(tally, name, g_strdup("kind"),
          ns && (full ? !ns_subnamespace_of(ns) && !keeps_anchor : ns_anchor(ns) != NULL));
}

static void claim_place(struct tally *tally, const struct change *part, const struct ns *ns)
{
    struct claims *claims = claims_on(tally, part->namespace);
    claims->parent = part->parent;
    claims->is_placed = true;
    if (part->parent)
        g_ptr_array_add(claims_on(tally, part->parent)->children, part->namespace);
    if (part->parent && !forest_namespace(tally->forest, part->parent))
        g_ptr_array_add(tally->absent, part->parent);
    claim(tally, part->namespace, g_strdup("parent"), ns && same(ns_parent_name(ns), part->parent));
    if (part->type == &CHANGE_CREATE) {
        claim(tally, part->namespace, g_strdup("exists"), ns_stands(ns));
        tally->has_sign |= ns_stands(ns) && !tally->has_deleted;
        tally->has_created = true;
    }
    if (part->reanchor || (part->type == &CHANGE_CREATE && !part->like))
        claim_kind(tally, part->namespace, ns, part->type == &CHANGE_CREATE && part->full);
}

static void claim_quota(struct tally *tally, const struct change *part)
{
    const struct object *quota = forest_get(tally->forest, &HIERARCHICAL_QUOTAS, part->namespace, part->name);
    g_autofree char *prefix = g_strconcat("quota ", part->name, " ", NULL);
    if (part->remove)
        withdraw(tally, part->namespace, prefix);
    claim(tally, part->namespace, g_strdup(prefix), !part->remove || !quota);
    EACH_PAIR (limit, part->limits) {
        g_autofree char *wanted = quota_amount_as_stored(limit->value);
        g_autofree char *present = quota_amount_as_stored(quota ? pairs_get(quota->hard, limit->key) : NULL);
        claim(tally, part->namespace, g_strconcat(prefix, limit->key, NULL), same(wanted, present));
    }
}

static void claim_of_resource(struct tally *tally, const struct change *part)
{
    const struct resource *resource = change_resource(part, tally->forest);
    char *fact = g_strjoin(" ", "resource", resource ? resource->id : part->resource, part->name, NULL);
    if (part->type == &CHANGE_MODE) {
        const struct pair *entry = resource ? forest_mode_entry(tally->forest, resource) : NULL;
        claim(tally, "", fact, same(entry ? entry->value : NULL, part->value));
        return;
    }
    const struct object *source = resource ? forest_get(tally->forest, resource, part->namespace, part->name) : NULL;
    const char *value = NULL;
    bool is_set = source && object_exception(source, &value) == part->exception &&
                  (part->exception > EXCEPTION_TREE_SELECT || same(value, part->value));
    bool has_gone_since = tally->is_on_record && (!source || source->inherited_from);
    claim(tally, part->namespace, fact, is_set || has_gone_since);
}

static void claim_part(struct tally *tally, const struct change *part)
{
    const struct change_type *type = part->type;
    const struct ns *ns = forest_namespace(tally->forest, part->namespace);
    if (part->namespace && !ns)
        g_ptr_array_add(tally->absent, part->namespace);
    if (type == &CHANGE_DELETE && part->parent)
        claim(tally, part->namespace, g_strconcat("anchor ", part->parent, NULL),
              !forest_get(tally->forest, &ANCHORS, part->parent, part->namespace));
    else if (type == &CHANGE_DELETE)
        claim_deletion(tally, part->namespace, ns);
    else if (type == &CHANGE_MOVE || type == &CHANGE_CREATE)
        claim_place(tally, part, ns);
    else if (type == &CHANGE_CONVERT)
        claim_kind(tally, part->namespace, ns, part->full);
    else if (type == &CHANGE_CASCADE)
        claim(tally, part->namespace, g_strdup("cascade"), ns && part->on == (ns->hierarchy && ns->hierarchy->cascade));
    else if (type == &CHANGE_QUOTA)
        claim_quota(tally, part);
    else if (type == &CHANGE_MODE || type == &CHANGE_PROPAGATE)
        claim_of_resource(tally, part);
    EACH_PAIR (subject, part->subjects)
        claim(tally, part->namespace, g_strjoin(" ", "role", part->role, subject->key, subject->value, NULL),
              ns && (ns_binding_for(ns, part->role, subject, false) != NULL) == (type == &CHANGE_GRANT));
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        EACH_PAIR (edit, part->edits[meta])
            claim(tally, part->namespace, g_strjoin(" ", meta_noun(meta), edit->key, NULL),
                  ns && same(pairs_get(ns_spec_meta(ns, meta), edit->key), edit->value));
}

/* A step that was cut short leaves its own namespaces, and any that it takes along, in between. */
static void excuse(struct tally *tally, const struct change *step)
{
    for (const struct change *part = step, *end = change_next_step(step); part != end; part = part->next) {
        if (part->type == &CHANGE_DELETE && !part->parent)
            claim_deletion(tally, part->namespace, NULL);
        withdraw(tally, part->namespace ? part->namespace : "", "");
    }
}

struct resumption resumption_of(const struct change *steps, const struct forest *forest, guint begun)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, claims_free);
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    struct tally tally = { .forest = forest, .by_name = by_name, .absent = absent };
    struct resumption found = { 0 };
    guint number = 1;
    /* Nothing here knows all that a copy of a subtree makes, so only a later step's beginning shows that it is done. */
    for (const struct change *step = steps; step && (!step->like || number < begun);
         step = change_next_step(step), number++) {
        tally.is_on_record = number < begun;
        for (const struct change *part = step, *end = change_next_step(step); part != end; part = part->next)
            claim_part(&tally, part);
        if (!tally.untrue)
            found = (struct resumption){ number, tally.has_sign };
        if (number == begun) {
            excuse(&tally, step);
            found.done = tally.untrue ? found.done : MAX(found.done, number - 1);
            break;
        }
    }
    return found;
}

bool part_holds(const struct change *part, const struct forest *forest)
{
    return resumption_of(part, forest, 0).done > 0;
}

GHashTable *remade_by(const struct change *steps, const struct forest *forest, guint begun)
{
    g_autoptr(GHashTable) deleted = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *remade = g_hash_table_new(g_str_hash, g_str_equal);
    guint number = 1;
    for (const struct change *step = steps; step && number <= begun; step = change_next_step(step), number++) {
        if (step->type == &CHANGE_DELETE && !step->parent)
            g_hash_table_insert(deleted, step->namespace, GUINT_TO_POINTER(number));
        else if (step->type == &CHANGE_CREATE && g_hash_table_contains(deleted, step->namespace) &&
                 forest_namespace(forest, step->namespace))
            g_hash_table_insert(remade, step->namespace, g_hash_table_lookup(deleted, step->namespace));
    }
    return remade;
}
