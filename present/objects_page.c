/* What a namespace propagates and inherits, and what it does not. */
#include "present/pages.h"

#include "model/hnc/flow.h"
#include "present/problems_page.h"

enum { NAMES_SHOWN = 4, FAILURES_SHOWN = 5 };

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

static void add_failure(struct page *page, const struct copy_failure *failure, bool names_namespace)
{
    g_autofree char *reason = copy_failure_reason(failure);
    page_remark(page, level_role(failure->code->level), "%s %s%s%s", level_glyph(failure->code->level),
                failure->code->name, names_namespace ? " in " : "", names_namespace ? failure->ns->name : "");
    page_add(page, ROLE_TEXT, ": %s", reason);
}

static void add_names(struct page *page, const char *words, const GPtrArray *names)
{
    g_autofree char *list = names && names->len ? names_text(names, NAMES_SHOWN) : NULL;
    if (list)
        page_remark(page, ROLE_DIM, "%s %s", words, list);
}

static void add_source(struct page *page, const struct flow *flow, const struct object *source)
{
    g_auto(delivery) delivery = delivery_of(flow, source);
    g_autoptr(copy_rule) rule = copy_rule_new(flow->ns->forest, source);
    g_autofree char *names = names_text(delivery.delivered, NAMES_SHOWN);
    begin_object(page, source, delivery.failures ? ROLE_ERROR : ROLE_TEXT);
    if (delivery.delivered->len)
        page_cell(page, ROLE_TEXT, "→ %s", names);
    else
        page_cell(page, ROLE_DIM, "%s",
                  rule->barrier && !rule->barrier_is_assumed ? "not propagated"
                                                             : (delivery.failures ? "not delivered" : "no copies"));
    const char *value = NULL;
    enum exception exception = object_exception(source, &value);
    if (rule->barrier)
        page_add(page, rule->error_text ? ROLE_ERROR : ROLE_DIM, "%s%s", delivery.delivered->len ? "; " : ": ",
                 rule->barrier);
    else if (value)
        page_add(page, ROLE_INFO, " (%s: %s)", exception_name(exception), value);
    guint failures = delivery.failures ? delivery.failures->len : 0;
    for (guint i = 0; i < MIN(failures, FAILURES_SHOWN); i++)
        add_failure(page, delivery.failures->pdata[i], true);
    if (failures > FAILURES_SHOWN)
        page_remark(page, ROLE_ERROR, "%u more failed; forester check lists them all", failures - FAILURES_SHOWN);
    add_names(page, "… not copied yet to", delivery.pending);
    add_names(page, "excluded from", rule->barrier ? NULL : delivery.excluded);
}

static void add_copy(struct page *page, const struct flow *flow, const struct object *copy)
{
    const struct ns *ns = flow->ns;
    begin_object(page, copy, ROLE_TEXT);
    page_cell(page, ROLE_INFO, "from %s", copy->inherited_from);
    if (ns_reason(ns, ACTIVITIES_HALTED))
        page_add(page, ROLE_HALTED, ", frozen");
    else if (same(forest_mode(ns->forest, copy->resource), MODE_IGNORE) &&
             forest_knows_mode(ns->forest, copy->resource))
        page_add(page, ROLE_WARNING, ", no longer updated (Ignore)");
    if (flow_failure(flow, copy))
        add_failure(page, flow_failure(flow, copy), false);
}

static void begin_section(struct page *page, const char *heading, const GPtrArray *members, const struct forest *forest)
{
    page_heading(page, heading);
    if (!members->len)
        page_line(page, ROLE_DIM, "none%s",
                  pairs_count(forest->unreadable_resources) ? " of the kinds that could be read" : "");
}

/* Those about copies are shown beside their objects. */
static void add_other_events(struct page *page, const struct flow *flow)
{
    guint shown = 0;
    EACH_ITEM (const struct object, event, flow->events) {
        if (event_is_about_copy(event))
            continue;
        if (shown++ == 0)
            page_heading(page, "HNC's events");
        page_line(page, ROLE_TEXT, "%s", event->conditions->reason);
        page_add(page, ROLE_TEXT, " %s", event->concerns);
        page_remark(page, ROLE_DIM, "%s", event->conditions->message);
    }
}

void page_objects(struct page *page, const struct ns *ns)
{
    g_autoptr(flow) flows = flow_new(ns);
    page_unreadable_resources(page, ns->forest);
    begin_section(page, "Sources", flows->sources, ns->forest);
    EACH_ITEM (const struct object, source, flows->sources)
        add_source(page, flows, source);
    begin_section(page, "Copies", flows->copies, ns->forest);
    EACH_ITEM (const struct object, copy, flows->copies)
        add_copy(page, flows, copy);
    if (flows->withheld->len)
        page_heading(page, "Not propagated here");
    EACH_ITEM (const struct withheld, withheld, flows->withheld) {
        begin_object(page, withheld->source, ROLE_TEXT);
        page_cell(page, ROLE_INFO, "from %s", withheld->source->namespace);
        if (withheld->has_failed)
            add_failure(page, flow_failure(flows, withheld->source), false);
        else
            page_add(page, ROLE_TEXT, ": %s", withheld->rule);
    }
    add_other_events(page, flows);
    page_propagating_kinds(page, ns->forest);
}
