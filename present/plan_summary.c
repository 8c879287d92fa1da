/* A plan's effects in groups, so that a change to hundreds of namespaces reads in one screen. */
#include "present/plan_pages.h"

enum { NAMES_LISTED = 12, NAMES_BESIDE = 3, LONGEST_BESIDE = 28, FORMER_VALUES_TOLD_APART = 3 };

struct group {
    char *text;
    enum role role;
    GPtrArray *namespaces;
};

static void group_free(void *data)
{
    struct group *group = data;
    g_free(group->text);
    g_ptr_array_unref(group->namespaces);
    g_free(group);
}

static struct group *group_new(char *text, enum role role)
{
    struct group *group = g_new(struct group, 1);
    *group = (struct group){ text, role, g_ptr_array_new() };
    return group;
}

static enum role effect_role(const struct effect *effect)
{
    if (effect_overwrites(effect) || effect_deletes_namespace(effect))
        return ROLE_ERROR;
    if (effect->kind == EFFECT_CONDITION)
        return effect->after ? ROLE_ERROR : ROLE_OK;
    if (effect->kind != EFFECT_OBJECT || (effect->before && effect->after))
        return ROLE_TEXT;
    return effect->after ? ROLE_OK : ROLE_WARNING;
}

/* What is destroyed comes first, then what is lost, then what reaches most namespaces. */
static int group_order(const void *a, const void *b)
{
    const struct group *left = *(struct group *const *)a;
    const struct group *right = *(struct group *const *)b;
    int left_weight = left->role == ROLE_ERROR ? 2 : left->role == ROLE_WARNING;
    int right_weight = right->role == ROLE_ERROR ? 2 : right->role == ROLE_WARNING;
    return left_weight != right_weight ? right_weight - left_weight
                                       : (int)right->namespaces->len - (int)left->namespaces->len;
}

/* The namespace in the plan's title, if it alone changes, so that naming it on each line would say nothing. */
static const char *sole_namespace(const struct plan *plan)
{
    EACH_ITEM (const struct effect, effect, plan->effects)
        if (effect->kind != EFFECT_ANCHOR &&
            !same(effect->namespace, ((const struct planned_step *)plan->steps->pdata[0])->change->namespace))
            return NULL;
    return plan->is_draft ? NULL : ((const struct planned_step *)plan->steps->pdata[0])->change->namespace;
}

static void add_groups(struct page *page, const struct plan *plan, const char *label, GPtrArray *groups, guint most)
{
    g_ptr_array_sort(groups, group_order);
    guint shown = groups->len <= most ? groups->len : most - 1;
    for (guint i = 0; i < shown; i++) {
        const struct group *group = groups->pdata[i];
        g_autofree char *names = names_text(group->namespaces, NAMES_BESIDE);
        page_line(page, ROLE_DIM, "%s", i ? "" : label);
        page_cell(page, group->role, "%s", group->text);
        if (group->namespaces->len > NAMES_BESIDE || (group->namespaces->len > 1 && strlen(names) > LONGEST_BESIDE))
            page_add(page, ROLE_DIM, "  in %u namespaces", group->namespaces->len);
        else if (*names && !same(names, sole_namespace(plan)))
            page_add(page, ROLE_DIM, "  in %s", names);
    }
    if (shown < groups->len) {
        page_line(page, ROLE_DIM, "%s", "");
        page_cell(page, ROLE_DIM, "… and %u more, in the details", groups->len - shown);
    }
}

static char *outcome_text(const struct effect *effect)
{
    struct effect vague = *effect;
    vague.before = "(various)";
    return effect_detail(&vague);
}

/* For each outcome, the set of values that it replaces. Empty for the kinds whose former value is never left out. */
static GHashTable *former_values(const struct plan *plan, enum effect_kind kind)
{
    GHashTable *formers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    bool is_value = kind == EFFECT_LABEL || kind == EFFECT_ANNOTATION || kind == EFFECT_PARENT;
    EACH_ITEM (const struct effect, effect, is_value ? plan->effects : NULL) {
        if (effect->kind != kind)
            continue;
        g_autofree char *outcome = outcome_text(effect);
        if (!g_hash_table_contains(formers, outcome))
            g_hash_table_insert(formers, g_strdup(outcome), g_hash_table_new(g_str_hash, g_str_equal));
        g_hash_table_add(g_hash_table_lookup(formers, outcome), effect->before ? effect->before : "");
    }
    return formers;
}

static char *group_text(const struct effect *effect, GHashTable *formers)
{
    g_autofree char *outcome = g_hash_table_size(formers) ? outcome_text(effect) : NULL;
    bool various = outcome && g_hash_table_size(g_hash_table_lookup(formers, outcome)) > FORMER_VALUES_TOLD_APART;
    return various ? g_steal_pointer(&outcome) : effect_detail(effect);
}

static void add_kind(struct page *page, const struct plan *plan, const char *label, enum effect_kind kind, guint most)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) formers = former_values(plan, kind);
    EACH_ITEM (const struct effect, effect, plan->effects) {
        if (effect->kind != kind || effect_deletes_namespace(effect))
            continue;
        g_autofree char *text = group_text(effect, formers);
        struct group *group = g_hash_table_lookup(by_text, text);
        if (!group) {
            group = group_new(g_strdup(text), effect_role(effect));
            g_hash_table_insert(by_text, group->text, group);
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group->namespaces, effect->namespace);
    }
    add_groups(page, plan, label, groups, most);
}

static void add_access(struct page *page, const struct plan *plan, guint most)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(group_free);
    EACH_ITEM (const struct access_change, change, plan->access) {
        struct group *group = group_new(g_strdup_printf("%s %s %s %s", change->gained ? "+" : "−", change->subject,
                                                        change->gained ? "gains" : "loses", change->role),
                                        change->gained ? ROLE_OK : ROLE_WARNING);
        g_ptr_array_extend(group->namespaces, change->namespaces, NULL, NULL);
        g_ptr_array_add(groups, group);
    }
    add_groups(page, plan, "Access", groups, most);
}

static void add_names(struct page *page, const char *label, enum role role, const GPtrArray *names, guint most)
{
    if (!names->len)
        return;
    g_autofree char *list = names_text(names, MAX(most, NAMES_LISTED));
    page_line(page, role, "%s (%u)", label, names->len);
    page_cell(page, role, "%s", list);
}

void page_summary(struct page *page, const struct plan *plan, guint most)
{
    static const struct {
        const char *label;
        enum effect_kind kind;
    } sections[] = {
        { "Namespace", EFFECT_NAMESPACE }, { "Parent", EFFECT_PARENT },       { "Cascade", EFFECT_CASCADE },
        { "Mode", EFFECT_MODE },           { "Exception", EFFECT_EXCEPTION }, { "Quota", EFFECT_QUOTA },
        { "Condition", EFFECT_CONDITION }, { "Labels", EFFECT_LABEL },        { "Annotations", EFFECT_ANNOTATION },
        { "Objects", EFFECT_OBJECT },      { "Anchors", EFFECT_ANCHOR },
    };
    g_autoptr(GPtrArray) orphans = g_ptr_array_new();
    EACH_ITEM (const struct effect, effect, plan->effects)
        if (effect_orphans(effect))
            g_ptr_array_add(orphans, effect->namespace);
    add_names(page, "Deleted", ROLE_ERROR, plan->deleted, most);
    add_names(page, "Orphaned", ROLE_WARNING, orphans, most);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (sections[i].kind == EFFECT_LABEL)
            add_access(page, plan, most);
        add_kind(page, plan, sections[i].label, sections[i].kind, most);
    }
    EACH_ITEM (const char, note, plan->notes) {
        page_line(page, ROLE_DIM, "Note");
        page_cell(page, ROLE_TEXT, "%s", note);
    }
}

void page_effects(struct page *page, const GPtrArray *effects)
{
    const char *namespace = NULL;
    EACH_ITEM (const struct effect, effect, effects) {
        g_autofree char *text = effect_text(effect);
        page_line(page, ROLE_TITLE, "%s", same(effect->namespace, namespace) ? "" : effect->namespace);
        page_cell(page, effect_role(effect), "%s", text);
        namespace = effect->namespace;
    }
}
