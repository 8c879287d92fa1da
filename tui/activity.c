#include "tui/activity.h"

#include "model/base/matching.h"
#include "model/base/names.h"
#include "present/badges.h"

enum { ENTRIES_KEPT = 500, ENTRIES_MERGED_WITH = 24, MERGE_SECONDS = 3, NAMES_IN_AN_ENTRY = 200, NAMES_BESIDE = 24 };

struct entry {
    gint64 time;
    GPtrArray *namespaces; /* all that had this change; empty for a change made by this user */
    enum role role;
    char *text;
};

struct activity {
    GQueue entries;
};

struct observation {
    struct activity *activity;
    const char *namespace;
};

static void entry_free(void *data)
{
    struct entry *entry = data;
    g_ptr_array_unref(entry->namespaces);
    g_free(entry->text);
    g_free(entry);
}

struct activity *activity_new(void)
{
    return g_new0(struct activity, 1);
}

void activity_free(struct activity *activity)
{
    g_queue_clear_full(&activity->entries, entry_free);
    g_free(activity);
}

/* One move can change the same thing in hundreds of namespaces, which makes one entry. Takes the text. */
static void add(struct activity *activity, const char *namespace, enum role role, char *text)
{
    gint64 now = g_get_real_time();
    const GList *recent = activity->entries.head;
    for (int i = 0; namespace && recent && i < ENTRIES_MERGED_WITH; i++, recent = recent->next) {
        struct entry *entry = recent->data;
        if (same(entry->text, text) && entry->namespaces->len && entry->namespaces->len < NAMES_IN_AN_ENTRY &&
            now - entry->time < MERGE_SECONDS * G_USEC_PER_SEC &&
            !g_ptr_array_find_with_equal_func(entry->namespaces, namespace, g_str_equal, NULL)) {
            g_ptr_array_add(entry->namespaces, (char *)intern(namespace));
            g_free(text);
            return;
        }
    }
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){ now, g_ptr_array_new_with_free_func((GDestroyNotify)interned_unref), role, text };
    if (namespace)
        g_ptr_array_add(entry->namespaces, (char *)intern(namespace));
    g_queue_push_head(&activity->entries, entry);
    if (activity->entries.length > ENTRIES_KEPT)
        entry_free(g_queue_pop_tail(&activity->entries));
}

void activity_note_own(struct activity *activity, enum role role, const char *text)
{
    add(activity, NULL, role, g_strdup(text));
}

static void note_value(const struct observation *at, const char *noun, const char *key, const char *before,
                       const char *after)
{
    if (!same(before, after))
        add(at->activity, at->namespace, ROLE_TEXT,
            g_strdup_printf("%s%s%s: %s → %s", noun, *key ? " " : "", key, before ? before : "none",
                            after ? after : "none"));
}

static void note_pairs(const struct observation *at, const char *noun, const struct pair *before,
                       const struct pair *after)
{
    EACH_PAIR (pair, after)
        note_value(at, noun, pair->key, pairs_get(before, pair->key), pair->value);
    EACH_PAIR (pair, before)
        if (!pairs_find(after, pair->key))
            note_value(at, noun, pair->key, pair->value, NULL);
}

static struct pair *managed(const struct forest *forest, const struct object *namespace, enum meta meta)
{
    struct pair *pairs = NULL;
    EACH_PAIR (pair, namespace->meta[meta])
        if (forest_manages_key(forest, meta, pair->key))
            pairs_append(&pairs, pair->key, pair->value);
    return pairs;
}

static void observe_namespace(const struct observation *at, const struct forest *forest, const struct object *old,
                              const struct object *now)
{
    if (!old || !now) {
        add(at->activity, at->namespace, now ? ROLE_OK : ROLE_WARNING,
            g_strdup(now ? "namespace created" : "namespace deleted"));
        return;
    }
    if (now->deleting && !old->deleting)
        add(at->activity, at->namespace, ROLE_WARNING, g_strdup("namespace terminating"));
    note_value(at, "subnamespace of", "", pairs_get(old->meta[META_ANNOTATION], SUBNAMESPACE_OF),
               pairs_get(now->meta[META_ANNOTATION], SUBNAMESPACE_OF));
    for (enum meta meta = 0; meta < META_COUNT; meta++) {
        g_autoptr(pair) before = managed(forest, old, meta);
        g_autoptr(pair) after = managed(forest, now, meta);
        note_pairs(at, meta_noun(meta), before, after);
    }
}

/* The name that the tree shows. */
static const char *condition_name(const struct condition *condition)
{
    return same(condition->reason, ANCESTOR_HALTED) ? ACTIVITIES_HALTED : condition->reason;
}

static void note_condition(const struct observation *at, const struct condition *condition)
{
    enum severity severity = same(condition->reason, ANCESTOR_HALTED) ? SEVERITY_HALTED : SEVERITY_ERROR;
    add(at->activity, at->namespace, severity_role(severity),
        g_strdup_printf("%s %s", severity_glyph(severity), condition_name(condition)));
}

static void observe_hierarchy(const struct observation *at, const struct object *old, const struct object *now)
{
    const char *types[] = { ACTIVITIES_HALTED, BAD_CONFIGURATION };
    note_value(at, "parent", "", old->parent, now->parent);
    note_value(at, "cascading deletion", "", old->cascade ? "enabled" : "disabled",
               now->cascade ? "enabled" : "disabled");
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        const struct condition *was = conditions_find(old->conditions, types[i]);
        const struct condition *is = conditions_find(now->conditions, types[i]);
        if (is && !(was && same(was->reason, is->reason)))
            note_condition(at, is);
        else if (was && !is)
            add(at->activity, at->namespace, ROLE_OK, g_strdup_printf("✓ %s resolved", condition_name(was)));
    }
}

static void observe_object(const struct observation *at, const struct object *either, const struct object *old,
                           const struct object *now)
{
    const char *verb = now ? (old ? "changed" : "created") : "deleted";
    if (either->inherited_from)
        verb = now ? (old && !old->inherited_from ? "overwritten by the one in " : "propagated from ")
                   : "removed; it was propagated from ";
    if (either->resource == &EVENTS && now)
        add(at->activity, at->namespace, ROLE_WARNING,
            g_strdup_printf("! %s %s: %s", now->conditions->reason, now->concerns, now->conditions->message));
    else if (either->resource != &EVENTS && !(old && now && either->resource->shape == SHAPE_QUOTA))
        add(at->activity, at->namespace, ROLE_DIM,
            g_strconcat(either->resource->kind, " ", either->name, " ", verb, either->inherited_from, NULL));
}

void activity_observe(struct activity *activity, const struct forest *forest, const struct object *old,
                      const struct object *now)
{
    static const struct object absent;
    const struct object *before = old ? old : &absent;
    const struct object *after = now ? now : &absent;
    const struct object *either = now ? after : before;
    const struct observation at = { activity, either->namespace ? either->namespace : either->name };
    if (either->resource == &NAMESPACES)
        observe_namespace(&at, forest, old, now);
    else if (either->resource == &HIERARCHIES)
        observe_hierarchy(&at, before, after);
    else if (either->resource == &ANCHORS)
        note_value(&at, "anchor", either->name, before->state, after->state);
    else if (either->resource == &HNC_CONFIGS)
        note_pairs(&at, "mode", before->modes, after->modes);
    else if (either->resource == &HIERARCHICAL_QUOTAS)
        note_pairs(&at, "quota", before->hard, after->hard);
    else
        observe_object(&at, either, old, now);
}

static void add_entry(struct page *page, const struct entry *entry, const char *names)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(entry->time / G_USEC_PER_SEC);
    g_autofree char *clock = g_date_time_format(time, "%T");
    bool fit_beside = entry->namespaces->len == 1 || strlen(names) <= NAMES_BESIDE;
    page_line(page, ROLE_DIM, "%s", clock);
    if (!entry->namespaces->len)
        page_cell(page, ROLE_TITLE, "(you)");
    else if (fit_beside)
        page_cell(page, ROLE_TEXT, "%s", names);
    else
        page_cell(page, ROLE_TEXT, "%u namespaces", entry->namespaces->len);
    page_cell(page, entry->role, "%s", entry->text);
    if (!fit_beside)
        page_remark(page, ROLE_TEXT, "%s", names);
}

void page_activity(struct page *page, const struct activity *activity, guint most, const char *sought)
{
    if (!activity->entries.head)
        page_line(page, ROLE_DIM, "Nothing has changed since forester started.");
    for (const GList *at = activity->entries.head; at && most > 0; at = at->next) {
        const struct entry *entry = at->data;
        g_autofree char *names = names_text(entry->namespaces, NAMES_IN_AN_ENTRY);
        if (!contains_ignoring_case(entry->text, sought) && !contains_ignoring_case(names, sought))
            continue;
        add_entry(page, entry, names);
        most--;
    }
}
