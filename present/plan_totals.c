/* How much a plan changes. */
#include "present/plan_pages.h"

#include "present/change_rows.h"
#include "present/spec_edits.h"

static bool has_effect(const struct plan *plan, const char *namespace, enum effect_kind kind)
{
    const struct effect *wanted = &(struct effect){ (char *)namespace, kind, .key = "" };
    return bsearch(&wanted, plan->effects->pdata, plan->effects->len, sizeof(void *), effect_order) != NULL;
}

const char *effect_shown_in(const struct effect *effect, const struct plan *plan)
{
    bool follows_namespace = effect->kind == EFFECT_ANCHOR && (has_effect(plan, effect->key, EFFECT_NAMESPACE) ||
                                                               has_effect(plan, effect->key, EFFECT_PARENT));
    return follows_namespace ? effect->key : effect->namespace;
}

static void add_moved_subtrees(GHashTable *names, const struct plan *plan, const struct forest *forest)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    EACH_ITEM (const struct effect, effect, plan->effects) {
        const struct ns *moved = effect->kind == EFFECT_PARENT ? forest_namespace(forest, effect->namespace) : NULL;
        if (moved && g_hash_table_add(names, (char *)moved->name))
            g_ptr_array_add(queue, (void *)moved);
    }
    EACH_ITEM (const struct ns, ns, queue)
        EACH_VALUE (struct ns, child, ns->children)
            if (g_hash_table_add(names, (char *)child->name))
                g_ptr_array_add(queue, child);
}

guint plan_namespaces_affected(const struct plan *plan, const struct forest *forest)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    add_moved_subtrees(names, plan, forest);
    const char *last = "";
    EACH_ITEM (const struct effect, effect, plan->effects) {
        const char *name = effect_shown_in(effect, plan);
        if (*name && !same(name, last))
            g_hash_table_add(names, (char *)name);
        last = name;
    }
    g_autoptr(GPtrArray) edits = plan_spec_only_edits(plan, forest);
    g_ptr_array_extend_and_steal(edits, plan_ordinary_edits(plan, forest));
    EACH_ITEM (const struct effect, edit, edits)
        g_hash_table_add(names, edit->namespace);
    EACH_ITEM (const struct access_change, change, plan->access)
        EACH_ITEM (char, name, change->namespaces)
            g_hash_table_add(names, name);
    EACH_ITEM (const struct write, write, plan->writes)
        if (write_has_own_row(write))
            g_hash_table_add(names, (char *)write->target->namespace);
    EACH_ITEM (char, name, plan->deleted)
        g_hash_table_add(names, name);
    return g_hash_table_size(names);
}

/* Only a list's first count names the noun. */
static void add_count(GString *list, guint count, const char *noun, const char *rest)
{
    if (count && list->len)
        g_string_append_printf(list, ", %u %s", count, rest);
    else if (count)
        g_string_append_printf(list, "%u %s%s %s", count, noun, plural(count), rest);
}

char *plan_totals(const struct plan *plan, const struct forest *forest)
{
    if (plan_has(plan, REMOVES_HNC))
        return g_strdup_printf("remove HNC, in %u write%s", plan->writes->len, plural(plan->writes->len));
    guint created = 0;
    guint added = 0;
    guint removed = 0;
    guint replaced = 0;
    EACH_ITEM (const struct effect, effect, plan->effects) {
        created += effect->kind == EFFECT_NAMESPACE && !effect->before;
        if (effect->kind != EFFECT_OBJECT)
            continue;
        added += !effect->before;
        removed += !effect->after;
        replaced += effect->before && effect->after && !effect_overwrites(effect);
    }
    EACH_ITEM (const struct write, write, plan->writes) {
        if (!write_has_own_row(write))
            continue;
        added += write->verb == WRITE_CREATE;
        replaced += write->verb == WRITE_PATCH;
        removed += !write->patch;
    }
    guint affected = plan_namespaces_affected(plan, forest);
    GString *text = g_string_new(affected ? "" : "no namespace affected");
    add_count(text, affected == created + plan->deleted->len ? 0 : affected, "namespace", "affected");
    add_count(text, created, "namespace", "to create");
    add_count(text, plan->deleted->len, "namespace", "to delete");

    g_autoptr(GString) objects = g_string_new(NULL);
    add_count(objects, added, "object", "to add");
    add_count(objects, replaced, "object", "to replace");
    add_count(objects, removed, "object", "to remove");
    add_count(objects, plan->overwrites, "object", "to overwrite");
    if (objects->len)
        g_string_append_printf(text, "; %s", objects->str);
    return g_string_free(text, false);
}
