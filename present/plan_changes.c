/* A plan's changes, grouped by the namespaces that they affect, so that a change to hundreds fits one screen. */
#include "present/plan_pages.h"

#include "present/change_rows.h"
#include "present/spec_edits.h"
#include "present/text.h"

enum { NAMES_IN_A_HEADING = 8, FORMER_VALUES_TOLD_APART = 3, WIDEST_ALIGNED_NAME = 26 };

static bool replaces_value(const struct effect *effect)
{
    return (effect->kind == EFFECT_LABEL || effect->kind == EFFECT_ANNOTATION) && effect->before && effect->after;
}

static char *new_value_key(const struct effect *effect)
{
    return g_strdup_printf("%d %s %s", effect->kind, effect->key, effect->after);
}

/* For each new value of a label or an annotation, the set of values that it replaces. */
static GHashTable *former_values(const struct plan *plan)
{
    GHashTable *formers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    EACH_ITEM (const struct effect, effect, plan->effects) {
        if (!replaces_value(effect))
            continue;
        g_autofree char *key = new_value_key(effect);
        if (!g_hash_table_contains(formers, key))
            g_hash_table_insert(formers, g_strdup(key), g_hash_table_new(g_str_hash, g_str_equal));
        g_hash_table_add(g_hash_table_lookup(formers, key), effect->before);
    }
    return formers;
}

/* Many former values would each make a group of their own. */
static struct change_row *summary_row(const struct effect *effect, const struct forest *forest, GHashTable *formers)
{
    struct effect shown = *effect;
    g_autofree char *key = formers && replaces_value(effect) ? new_value_key(effect) : NULL;
    if (key && g_hash_table_size(g_hash_table_lookup(formers, key)) > FORMER_VALUES_TOLD_APART)
        shown.before = "(various)";
    return change_row_of_effect(&shown, forest);
}

static guint row_hash(const void *data)
{
    const struct change_row *row = data;
    return g_str_hash(row->name) * 31 + (row->detail ? g_str_hash(row->detail) : 0);
}

static gboolean rows_alike(const void *a, const void *b)
{
    const struct change_row *left = a;
    const struct change_row *right = b;
    return left->sign == right->sign && same(left->type, right->type) && same(left->name, right->name) &&
           same(left->detail, right->detail);
}

static int by_rank(const void *a, const void *b)
{
    const struct change_row *left = *(struct change_row *const *)a;
    const struct change_row *right = *(struct change_row *const *)b;
    return left->rank - right->rank;
}

/* Takes the row, and returns it or the one like it that is listed already. */
static struct change_row *shared_row(GPtrArray *rows, GHashTable *known, struct change_row *fresh)
{
    struct change_row *row = g_hash_table_lookup(known, fresh);
    if (row) {
        change_row_free(fresh);
        return row;
    }
    g_hash_table_add(known, fresh);
    g_ptr_array_add(rows, fresh);
    return fresh;
}

/* Each row once, with its namespaces sorted. `formers` is NULL to keep every former value. */
static GPtrArray *rows_of(const struct plan *plan, const struct forest *forest, GHashTable *formers)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(change_row_free);
    g_autoptr(GHashTable) known = g_hash_table_new(row_hash, rows_alike);
    EACH_ITEM (const struct effect, effect, plan->effects) {
        struct change_row *fresh = summary_row(effect, forest, formers);
        const char *namespace = effect_shown_in(effect, plan);
        if (namespace == effect->key) /* the heading has the anchor's name, and many can share the row without it */
            text_replace(&fresh->name, g_steal_pointer(&fresh->detail));
        g_ptr_array_add(shared_row(rows, known, fresh)->namespaces, (char *)namespace);
    }
    g_autoptr(GPtrArray) edits = plan_spec_only_edits(plan, forest);
    EACH_ITEM (const struct effect, edit, edits) {
        struct change_row *fresh = change_row_of_effect(edit, forest);
        text_replace(&fresh->detail, g_strconcat(fresh->detail, " (only in its spec)", NULL));
        g_ptr_array_add(shared_row(rows, known, fresh)->namespaces, edit->namespace);
    }
    g_autoptr(GPtrArray) ordinary = plan_ordinary_edits(plan, forest);
    EACH_ITEM (const struct effect, edit, ordinary)
        g_ptr_array_add(shared_row(rows, known, change_row_of_effect(edit, forest))->namespaces, edit->namespace);
    EACH_ITEM (const struct write, write, plan->writes) {
        if (!write_has_own_row(write))
            continue;
        struct change_row *row = change_row_of_write(write);
        g_ptr_array_add(row->namespaces, (char *)write->target->namespace);
        g_ptr_array_add(rows, row);
    }
    EACH_ITEM (const struct access_change, change, plan->access) {
        struct change_row *row = change_row_of_access(change);
        g_ptr_array_extend(row->namespaces, change->namespaces, NULL, NULL);
        g_ptr_array_add(rows, row);
    }
    g_ptr_array_sort(rows, by_rank);
    return rows;
}

/* A group is an array of the rows that have the same namespaces. */
static const struct change_row *first_row(const GPtrArray *group)
{
    return group->pdata[0];
}

static guint names_hash(const void *names)
{
    guint hash = 0;
    EACH_ITEM (const char, name, (const GPtrArray *)names)
        hash = hash * 31 + g_str_hash(name);
    return hash;
}

static gboolean names_equal(const void *a, const void *b)
{
    const GPtrArray *left = a;
    const GPtrArray *right = b;
    bool equal = left->len == right->len;
    for (guint i = 0; equal && i < left->len; i++)
        equal = same(left->pdata[i], right->pdata[i]);
    return equal;
}

/* The causes come first, and then what is overwritten or halted. */
static int weight(const GPtrArray *group)
{
    const struct change_row *first = first_row(group);
    if (change_row_is_structural(first) || same(first->namespaces->pdata[0], ""))
        return 2;
    EACH_ITEM (const struct change_row, row, group)
        if (row->role == ROLE_ERROR)
            return 1;
    return 0;
}

static int group_order(const void *a, const void *b)
{
    const struct change_row *left = first_row(*(GPtrArray *const *)a);
    const struct change_row *right = first_row(*(GPtrArray *const *)b);
    int by_weight = weight(*(GPtrArray *const *)b) - weight(*(GPtrArray *const *)a);
    if (by_weight)
        return by_weight;
    if (left->namespaces->len != right->namespaces->len)
        return left->namespaces->len > right->namespaces->len ? -1 : 1;
    return strcmp(left->namespaces->pdata[0], right->namespaces->pdata[0]);
}

static GPtrArray *groups_of(const GPtrArray *rows)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_names = g_hash_table_new(names_hash, names_equal);
    EACH_ITEM (struct change_row, row, rows) {
        GPtrArray *group = g_hash_table_lookup(by_names, row->namespaces);
        if (!group) {
            g_ptr_array_add(groups, group = g_ptr_array_new());
            g_hash_table_insert(by_names, row->namespaces, group);
        }
        g_ptr_array_add(group, row);
    }
    g_ptr_array_sort(groups, group_order);
    return groups;
}

/* Whether it has that many descendants, and all of them are in the set. */
static bool descendants_are(const struct ns *top, GHashTable *set, guint count)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, (void *)top);
    EACH_ITEM (const struct ns, ns, queue) {
        EACH_VALUE (struct ns, child, ns->children) {
            if (child == top || !g_hash_table_contains(set, child->name))
                return false;
            g_ptr_array_add(queue, child);
        }
    }
    return queue->len - 1 == count;
}

/* Such as "shop and its 12 descendants", if the names are exactly that; otherwise NULL. */
static char *subtree_words(const GPtrArray *names, const struct forest *forest)
{
    g_autoptr(GHashTable) set = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (char, name, names)
        g_hash_table_add(set, name);
    const struct ns *top = forest_namespace(forest, names->pdata[0]);
    while (top && !top->in_cycle && top->parent && g_hash_table_contains(set, top->parent->name))
        top = top->parent;
    if (top && descendants_are(top, set, names->len - 1))
        return g_strdup_printf("%s and its %u descendants", top->name, names->len - 1);
    if (top && top->parent && descendants_are(top->parent, set, names->len))
        return g_strdup_printf("all %u descendants of %s", names->len, top->parent->name);
    return NULL;
}

/* A page aligns only adjacent rows, so these align the groups with each other. */
struct widths {
    int type, name;
};

static struct widths widths_of(const GPtrArray *rows)
{
    struct widths widths = { 0 };
    EACH_ITEM (const struct change_row, row, rows) {
        int name = text_width(row->name);
        widths.type = MAX(widths.type, text_width(row->type));
        widths.name = MAX(widths.name, row->detail && name <= WIDEST_ALIGNED_NAME ? name : 0);
    }
    return widths;
}

static void add_rows(struct page *page, const GPtrArray *rows, struct widths widths)
{
    EACH_ITEM (const struct change_row, row, rows) {
        int padding = row->detail ? MAX(widths.name - text_width(row->name), 0) : 0;
        page_line(page, row->role, "  %c %-*s", row->sign, widths.type, row->type);
        page_cell(page, row->role, "%s%*s", row->name, padding, "");
        if (row->detail)
            page_cell(page, row->role == ROLE_ERROR ? ROLE_ERROR : ROLE_TEXT, "%s", row->detail);
    }
}

static void add_heading(struct page *page, const char *namespaces)
{
    page_line(page, ROLE_TITLE, "In %s", same(namespaces, "") ? "the HNCConfiguration" : namespaces);
}

/* A long list of names follows its rows, which it would otherwise push off the screen. */
static void add_group(struct page *page, const GPtrArray *group, const struct forest *forest, struct widths widths)
{
    const GPtrArray *names = first_row(group)->namespaces;
    g_autofree char *subtree = names->len > NAMES_IN_A_HEADING ? subtree_words(names, forest) : NULL;
    g_autofree char *list = subtree ? NULL : names_text(names, G_MAXUINT);
    bool list_follows = list && names->len > NAMES_IN_A_HEADING;
    if (list_follows)
        page_line(page, ROLE_TITLE, "In %u namespaces", names->len);
    else
        add_heading(page, list ? list : subtree);
    add_rows(page, group, widths);
    if (list_follows)
        page_remark(page, ROLE_DIM, "They are %s.", list);
}

bool plan_has_change_rows(const struct plan *plan, const struct forest *forest)
{
    if (plan->effects->len)
        return true;
    g_autoptr(GPtrArray) rows = rows_of(plan, forest, NULL);
    return rows->len > 0;
}

void page_changes(struct page *page, const struct plan *plan, const struct forest *forest)
{
    g_autoptr(GHashTable) formers = former_values(plan);
    g_autoptr(GPtrArray) rows = rows_of(plan, forest, formers);
    g_autoptr(GPtrArray) groups = groups_of(rows);
    struct widths widths = widths_of(rows);
    EACH_ITEM (const GPtrArray, group, groups)
        add_group(page, group, forest, widths);
    if (plan->notes->len)
        page_heading(page, "Notes");
    EACH_ITEM (const char, note, plan->notes) {
        page_line(page, ROLE_DIM, "·");
        page_cell(page, ROLE_TEXT, "%s", note);
    }
}

void page_changes_by_namespace(struct page *page, const struct plan *plan, const struct forest *forest)
{
    g_autoptr(GPtrArray) rows = rows_of(plan, forest, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) rows_in =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    EACH_ITEM (struct change_row, row, rows) {
        EACH_ITEM (char, name, row->namespaces) {
            if (!g_hash_table_contains(rows_in, name)) {
                g_hash_table_insert(rows_in, name, g_ptr_array_new());
                g_ptr_array_add(names, name);
            }
            g_ptr_array_add(g_hash_table_lookup(rows_in, name), row);
        }
    }
    names_sort(names);
    struct widths widths = widths_of(rows);
    EACH_ITEM (const char, name, names) {
        add_heading(page, name);
        add_rows(page, g_hash_table_lookup(rows_in, name), widths);
    }
}
