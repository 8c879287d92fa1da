/* What flows down to a namespace, and what does not. */
#include "present/pages.h"

#include "model/hnc/flow.h"

enum { COPY_TARGETS_NAMED = 4 };

static void link_to(struct page *page, const struct object *object)
{
    g_autofree char *key = g_strjoin("/", object->resource->id, object->namespace, object->name, NULL);
    page_link(page, key);
}

static void begin_object(struct page *page, const struct object *object, enum role role)
{
    page_line(page, ROLE_DIM, "%s", object->resource->kind);
    page_cell(page, role, "%s", object->name);
    link_to(page, object);
}

static void add_source(struct page *page, const struct forest *forest, const struct object *source)
{
    g_autoptr(GPtrArray) copy_targets = source_copy_targets(forest, source);
    g_autoptr(copy_rule) rule = copy_rule_new(forest, source);
    g_autofree char *names = names_text(copy_targets, COPY_TARGETS_NAMED);
    begin_object(page, source, ROLE_TEXT);
    if (copy_targets->len)
        page_cell(page, ROLE_TEXT, "→ %s", names);
    else
        page_cell(page, ROLE_DIM, "%s",
                  rule->barrier && !rule->barrier_is_assumed ? "stays here" : "reaches no descendant");
    const char *value = NULL;
    enum exception exception = object_exception(source, &value);
    if (rule->barrier)
        page_add(page, rule->error_text ? ROLE_ERROR : ROLE_DIM, "%s%s", copy_targets->len ? "; " : ": ",
                 rule->barrier);
    else if (value)
        page_add(page, ROLE_INFO, " (%s: %s)", exception_name(exception), value);
}

static void add_copy(struct page *page, const struct ns *ns, const struct object *copy)
{
    begin_object(page, copy, ROLE_TEXT);
    page_cell(page, ROLE_INFO, "from %s", copy->inherited_from);
    if (ns_reason(ns, ACTIVITIES_HALTED))
        page_add(page, ROLE_HALTED, ", frozen");
    else if (same(forest_mode(ns->forest, copy->resource), MODE_IGNORE) &&
             forest_knows_mode(ns->forest, copy->resource))
        page_add(page, ROLE_WARNING, ", no longer updated (Ignore)");
}

static void begin_section(struct page *page, const char *heading, const GPtrArray *members)
{
    page_heading(page, heading);
    if (!members->len)
        page_line(page, ROLE_DIM, "none");
}

void page_objects(struct page *page, const struct ns *ns)
{
    g_autoptr(flow) flows = flow_new(ns);
    page_unreadable_resources(page, ns->forest);
    begin_section(page, "Sources", flows->sources);
    EACH_ITEM (const struct object, source, flows->sources)
        add_source(page, ns->forest, source);
    begin_section(page, "Copies", flows->copies);
    EACH_ITEM (const struct object, copy, flows->copies)
        add_copy(page, ns, copy);
    if (flows->withheld->len)
        page_heading(page, "Not arriving");
    EACH_ITEM (const struct withheld, withheld, flows->withheld) {
        begin_object(page, withheld->source, ROLE_TEXT);
        page_cell(page, ROLE_INFO, "from %s", withheld->source->namespace);
        page_add(page, ROLE_TEXT, ": %s", withheld->rule);
    }
    if (flows->events->len)
        page_heading(page, "HNC's events");
    EACH_ITEM (const struct object, event, flows->events) {
        page_line(page, ROLE_WARNING, "! %s", event->conditions->reason);
        page_add(page, ROLE_TEXT, " %s", event->concerns);
        page_remark(page, ROLE_TEXT, "%s", event->conditions->message);
    }
    page_propagating_kinds(page, ns->forest);
}
