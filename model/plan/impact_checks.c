#include "model/plan/impact_checks.h"

enum { MOST_WARNINGS_OF_A_CODE = 100, MOST_LISTED_SEPARATELY = 2 };

void survey_clear(struct survey *self)
{
    for (enum gap gap = 0; gap < GAP_COUNT; gap++)
        g_clear_pointer(&self->gaps[gap], g_ptr_array_unref);
}

void survey_add_gap(struct survey *self, enum gap gap, const char *what)
{
    if (!self->gaps[gap])
        self->gaps[gap] = g_ptr_array_new_with_free_func(g_free);
    if (!g_ptr_array_find_with_equal_func(self->gaps[gap], what, g_str_equal, NULL))
        g_ptr_array_add(self->gaps[gap], g_strdup(what));
}

bool survey_accepts(struct survey *self, enum lookup_state state, const char *what)
{
    self->is_pending |= state == LOOKUP_PENDING;
    if (state == LOOKUP_FORBIDDEN || state == LOOKUP_FAILED)
        survey_add_gap(self, state == LOOKUP_FORBIDDEN ? GAP_FORBIDDEN : GAP_FAILED, what);
    else if (state == LOOKUP_UNAVAILABLE && self->lookups && self->live->from_cluster)
        survey_add_gap(self, GAP_UNAVAILABLE, what);
    return state == LOOKUP_READ;
}

static enum lookup_state list_in(const struct survey *self, const struct summarized_kind *kind,
                                 const struct resource *resource, const char *namespace, GPtrArray *summaries)
{
    const struct lookup *lookup =
        lookups_get(self->lookups, (struct query){ resource, namespace, .reduce = kind->summarize,
                                                   .label_selector = kind->label_selector, .may_be_unserved = true });
    cJSON *summary;
    if (lookup->state != LOOKUP_PENDING)
        cJSON_ArrayForEach (summary, lookup->items)
            g_ptr_array_add(summaries, summary);
    return lookup->state;
}

static void list_in_each(struct survey *self, const struct summarized_kind *kind, const GPtrArray *namespaces,
                         GPtrArray *summaries)
{
    for (guint i = 0; i < MIN(namespaces->len, MOST_NAMESPACES_ASKED); i++)
        survey_accepts(self, list_in(self, kind, &kind->resource, namespaces->pdata[i], summaries), kind->plural);
}

/* Admission policies are in different versions on different servers. NULL if this one is known to lack the kind. */
static const struct resource *served_resource(const struct forest *live, const struct resource *resource)
{
    if (!resource->cluster_scoped)
        return resource;
    const struct resource *served = rest_mapper_configured(live->rest_mapper, resource->id);
    if (served)
        return same(served->version, resource->version) ? resource : served;
    EACH_ITEM (const struct resource, other, rest_mapper_resources(live->rest_mapper))
        if (same(other->group, resource->group))
            return NULL;
    return resource;
}

static int summary_order(const void *a, const void *b)
{
    const cJSON *left = *(cJSON *const *)a;
    const cJSON *right = *(cJSON *const *)b;
    int order = g_strcmp0(json_text(left, "namespace"), json_text(right, "namespace"));
    return order ? order : g_strcmp0(json_text(left, "name"), json_text(right, "name"));
}

static GPtrArray *visible_namespaces(const struct forest *forest)
{
    GPtrArray *names = g_ptr_array_new();
    EACH_VALUE (const struct ns, ns, forest->partial ? forest->nodes : NULL)
        if (ns->self && !ns->unreadable)
            g_ptr_array_add(names, (char *)ns->name);
    return names;
}

/* A tenant may not list across the cluster, but can still list in their own namespaces. */
static void list_where_permitted(struct survey *self, const struct summarized_kind *kind, const GPtrArray *namespaces,
                                 GPtrArray *summaries)
{
    g_autoptr(GPtrArray) visible = namespaces ? NULL : visible_namespaces(self->live);
    g_auto(survey) attempt = { self->live, .lookups = self->lookups };
    list_in_each(namespaces ? self : &attempt, kind, namespaces ? namespaces : visible, summaries);
    self->is_pending |= attempt.is_pending;
    if (namespaces && namespaces->len > MOST_NAMESPACES_ASKED) {
        survey_add_gap(self, GAP_TOO_MANY, kind->plural);
    } else if (!namespaces) {
        bool has_own = visible->len && visible->len <= MOST_NAMESPACES_ASKED && !attempt.gaps[GAP_FORBIDDEN] &&
                       !attempt.gaps[GAP_FAILED];
        g_autofree char *what = g_strconcat(kind->plural, has_own ? " outside your namespaces" : "", NULL);
        survey_add_gap(self, GAP_FORBIDDEN, what);
    }
}

GPtrArray *survey_list(struct survey *self, const struct summarized_kind *kind, const GPtrArray *namespaces)
{
    GPtrArray *summaries = g_ptr_array_new();
    const struct resource *resource = served_resource(self->live, &kind->resource);
    if (namespaces && namespaces->len <= MOST_LISTED_SEPARATELY) {
        list_in_each(self, kind, namespaces, summaries);
    } else if (resource) {
        enum lookup_state state = list_in(self, kind, resource, NULL, summaries);
        if (state == LOOKUP_FORBIDDEN && !resource->cluster_scoped)
            list_where_permitted(self, kind, namespaces, summaries);
        else
            survey_accepts(self, state, kind->plural);
    }
    g_ptr_array_sort(summaries, summary_order);
    return summaries;
}

char *survey_gaps_text(const struct survey *self, enum gap last)
{
    static const char *const around[][2] = {
        [GAP_FORBIDDEN] = { "You do not have permission to check ", "." },
        [GAP_FAILED] = { "A request failed, so forester could not check ", "." },
        [GAP_TOO_MANY] = { "forester checked ",
                           " in only the first 25 namespaces, because each needs its own request." },
        [GAP_UNAVAILABLE] = { "Unchecked in a snapshot, or without the server's dry run: ", "." },
    };
    G_STATIC_ASSERT(MOST_NAMESPACES_ASKED == 25);
    GString *text = g_string_new(NULL);
    for (enum gap gap = 0; gap <= last; gap++) {
        g_autofree char *list = self->gaps[gap] ? names_text(self->gaps[gap], G_MAXUINT) : NULL;
        if (list)
            g_string_append_printf(text, "%s%s%s%s", text->len ? " " : "", around[gap][0], list, around[gap][1]);
    }
    return g_string_free(text, text->len == 0);
}

void impact_warn(struct impact *impact, const struct code *code, const char *subject, const char *format, ...)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(impact->counts, code)) + 1;
    g_hash_table_insert(impact->counts, (void *)code, GUINT_TO_POINTER(count));
    if (count > MOST_WARNINGS_OF_A_CODE)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    plan_report(impact->plan, code, subject, "%s", message);
}

void impact_report_counted(struct impact *impact)
{
    EACH_ITEM (const struct diagnostic, finding, impact->plan->findings) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(impact->counts, finding->code));
        g_hash_table_remove(impact->counts, finding->code);
        if (count > MOST_WARNINGS_OF_A_CODE)
            plan_report(impact->plan, finding->code, NULL, "There are %u more %s warnings like these.",
                        count - MOST_WARNINGS_OF_A_CODE, finding->code->name);
    }
}

bool impact_spares(const struct impact *impact, const struct summarized_kind *kind, const cJSON *summary)
{
    const char *namespace = json_text(summary, "namespace");
    const char *name = json_text(summary, "name");
    if (!namespace)
        return true;
    if (g_hash_table_contains(impact->deleted, namespace))
        return false;
    const struct resource *resource = forest_namespace(impact->before, namespace)
                                          ? rest_mapper_configured(impact->before->rest_mapper, kind->resource.id)
                                          : NULL;
    const struct object *was = resource ? forest_get(impact->before, resource, namespace, name) : NULL;
    const struct object *is = was ? forest_get(impact->after, resource, namespace, name) : NULL;
    return !was || (is && same(was->inherited_from, is->inherited_from));
}
