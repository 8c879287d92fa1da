#include "present/change_rows.h"

#include "model/base/json.h"
#include "model/forest/hierarchy.h"

enum rank {
    RANK_NAMESPACE,
    RANK_PARENT,
    RANK_ANCHOR,
    RANK_SETTING,
    RANK_CONDITION,
    RANK_LABEL,
    RANK_ANNOTATION,
    RANK_ACCESS,
    RANK_OVERWRITTEN,
    RANK_REMOVED,
    RANK_REPLACED,
    RANK_ADDED,
};

/* Takes the name and the detail. */
static struct change_row *row_new(enum rank rank, char sign, const char *type, char *name, char *detail)
{
    struct change_row *row = g_new(struct change_row, 1);
    enum role role = sign == '+' ? ROLE_ADDED : sign == '-' ? ROLE_REMOVED : ROLE_CHANGED;
    *row = (struct change_row){ (int)rank, sign, role, type, name, detail, g_ptr_array_new() };
    return row;
}

void change_row_free(void *data)
{
    struct change_row *row = data;
    g_free(row->name);
    g_free(row->detail);
    g_ptr_array_unref(row->namespaces);
    g_free(row);
}

bool change_row_is_structural(const struct change_row *row)
{
    return row->rank <= RANK_PARENT;
}

static char sign_of(const struct effect *effect)
{
    if (effect->before && effect->after)
        return '~';
    return effect->after ? '+' : '-';
}

static const char *shown(const char *value)
{
    return same(value, "") ? "\"\"" : value;
}

/* The value that is added or removed, or both values of an edit. */
static char *values_of(const struct effect *effect)
{
    if (effect->before && effect->after)
        return g_strdup_printf("%s → %s", shown(effect->before), shown(effect->after));
    return g_strdup(shown(effect->after ? effect->after : effect->before));
}

static struct change_row *keyed_row(enum rank rank, const char *type, const struct effect *effect)
{
    return row_new(rank, sign_of(effect), type, g_strdup(effect->key), values_of(effect));
}

static struct change_row *namespace_row(const struct effect *effect)
{
    const char *kind = same(effect->after, "sub") ? "a subnamespace" : "a full namespace";
    char *text = effect->after ? g_strconcat(effect->before ? "converted to " : "created as ", kind, NULL)
                               : g_strdup("deleted, with everything in it");
    return row_new(RANK_NAMESPACE, sign_of(effect), "namespace", text, NULL);
}

static struct change_row *parent_row(const struct effect *effect, const struct forest *forest)
{
    const struct ns *moved = forest_namespace(forest, effect->namespace);
    g_autoptr(GPtrArray) subtree = moved ? ns_subtree(moved) : NULL;
    guint descendants = subtree ? subtree->len - 1 : 0;
    char *detail = descendants
                       ? g_strdup_printf("%u descendant%s with it", descendants, descendants == 1 ? " moves" : "s move")
                       : NULL;
    if (!moved && effect->after)
        return row_new(RANK_PARENT, sign_of(effect), "parent", values_of(effect), NULL);
    return row_new(RANK_PARENT, '~', "parent",
                   g_strdup_printf("%s → %s", effect->before ? effect->before : "(none)",
                                   effect->after ? effect->after : "(none)"),
                   detail);
}

static struct change_row *anchor_row(const struct effect *effect)
{
    char *detail = g_strconcat("SubnamespaceAnchor in ", effect->namespace, NULL);
    if (effect->before && effect->after)
        text_replace(&detail, values_of(effect));
    return row_new(RANK_ANCHOR, sign_of(effect), "anchor", g_strdup(effect->key), detail);
}

static char *origin(const struct effect *effect, const char *namespace)
{
    return same(namespace, effect->namespace) ? g_strdup("defined here") : g_strconcat("from ", namespace, NULL);
}

static struct change_row *object_row(const struct effect *effect)
{
    const char *kind = effect->subject->resource->kind;
    char *name = g_strdup(effect->subject->name);
    if (effect_overwrites(effect)) {
        struct change_row *row =
            row_new(RANK_OVERWRITTEN, '~', kind, name, g_strconcat("overwritten by the one in ", effect->after, NULL));
        row->role = ROLE_ERROR;
        return row;
    }
    if (!effect->before || !effect->after)
        return row_new(effect->after ? RANK_ADDED : RANK_REMOVED, sign_of(effect), kind, name,
                       origin(effect, effect->after ? effect->after : effect->before));
    g_autofree char *after = origin(effect, effect->after);
    return row_new(RANK_REPLACED, '~', kind, name, g_strdup_printf("from %s → %s", effect->before, after));
}

static struct change_row *condition_row(const struct effect *effect)
{
    struct change_row *row = keyed_row(RANK_CONDITION, "condition", effect);
    row->role = effect->after ? ROLE_ERROR : ROLE_OK;
    return row;
}

struct change_row *change_row_of_effect(const struct effect *effect, const struct forest *forest)
{
    switch (effect->kind) {
    case EFFECT_NAMESPACE:
        return namespace_row(effect);
    case EFFECT_PARENT:
        return parent_row(effect, forest);
    case EFFECT_ANCHOR:
        return anchor_row(effect);
    case EFFECT_CASCADE:
        return row_new(RANK_SETTING, '~', "setting", g_strdup("cascading deletion"),
                       g_strdup(effect->after ? "disabled → enabled" : "enabled → disabled"));
    case EFFECT_MODE:
    case EFFECT_EXCEPTION:
    case EFFECT_QUOTA:
        return keyed_row(RANK_SETTING, effect_kind_name(effect->kind), effect);
    case EFFECT_CONDITION:
        return condition_row(effect);
    case EFFECT_LABEL:
        return keyed_row(RANK_LABEL, "label", effect);
    case EFFECT_ANNOTATION:
        return keyed_row(RANK_ANNOTATION, "annotation", effect);
    case EFFECT_OBJECT:
        break;
    }
    return object_row(effect);
}

struct change_row *change_row_of_access(const struct access_change *change)
{
    return row_new(RANK_ACCESS, change->gained ? '+' : '-', "access", g_strdup(change->subject),
                   g_strconcat(change->gained ? "gains " : "loses ", change->role, NULL));
}

bool write_has_own_row(const struct write *write)
{
    return write->is_untracked && write->target->namespace && (write->verb != WRITE_PATCH || write->base->uid);
}

/* In words, if the patch scales the object or takes something out of its metadata; otherwise NULL. */
static char *patch_text(const cJSON *patch)
{
    const cJSON *replicas = json_get(json_get(patch, "spec"), "replicas");
    if (cJSON_IsNumber(replicas))
        return g_strdup_printf("scaled to %d", replicas->valueint);
    g_autoptr(GPtrArray) removed = g_ptr_array_new_with_free_func(g_free);
    const cJSON *item;
    for (enum meta meta = 0; meta < META_COUNT; meta++)
        cJSON_ArrayForEach (item, json_get(json_get(patch, "metadata"), meta_field(meta)))
            if (cJSON_IsNull(item))
                g_ptr_array_add(removed, g_strdup_printf("the %s %s", meta_noun(meta), item->string));
    /* A JSON patch tests each entry of a list before it removes it. */
    for (item = cJSON_IsArray(patch) ? patch->child : NULL; item; item = item->next) {
        const cJSON *entry = json_get(item, "value");
        if (cJSON_IsString(entry) && g_str_has_prefix(json_text(item, "path"), "/metadata/finalizers/"))
            g_ptr_array_add(removed, g_strconcat("the finalizer ", entry->valuestring, NULL));
        else if (json_text(entry, "name") && g_str_has_prefix(json_text(item, "path"), "/metadata/ownerReferences/"))
            g_ptr_array_add(removed, g_strconcat("the owner ", json_text(entry, "name"), NULL));
    }
    g_autofree char *list = names_text(removed, G_MAXUINT);
    return removed->len ? g_strconcat("loses ", list, NULL) : NULL;
}

struct change_row *change_row_of_write(const struct write *write)
{
    const char *kind = write->target->resource->kind;
    char *name = g_strdup(write->target->name);
    if (write->verb == WRITE_CREATE)
        return row_new(RANK_ADDED, '+', kind, name, NULL);
    return write->patch ? row_new(RANK_REPLACED, '~', kind, name, patch_text(write->patch))
                        : row_new(RANK_REMOVED, '-', kind, name, NULL);
}
