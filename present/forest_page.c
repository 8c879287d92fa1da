#include "present/forest_page.h"

#include "model/forest/object_json.h"
#include "model/forest/release.h"
#include "model/hnc/health.h"
#include "present/problems_page.h"

static void add_unreadable(struct page *page, const char *id, const char *reason)
{
    page_line(page, ROLE_WARNING, "?");
    page_cell(page, ROLE_WARNING, "%.*s not read: %s", (int)strcspn(id, "."), id, reason);
}

bool page_why_unreadable(struct page *page, const struct forest *forest, const struct resource *resource)
{
    const char *reason = resource ? forest_why_unreadable(forest, resource) : NULL;
    if (reason)
        add_unreadable(page, resource->id, reason);
    return reason != NULL;
}

void page_unreadable_resources(struct page *page, const struct forest *forest)
{
    EACH_PAIR (gap, forest->unreadable_resources)
        add_unreadable(page, gap->key, gap->value);
}

static char *policy_caveat(const struct forest *forest)
{
    const GPtrArray *obscure = policy_obscure_flags(forest->policy);
    g_autofree char *list = obscure ? names_text(obscure, 3) : NULL;
    if (obscure)
        return g_strdup_printf("the effect of HNC's flag %s is not known", list);
    if (!forest->policy)
        return g_strdup_printf("HNC's policy is not known, so its default flags are assumed, %s",
                               forest->from_cluster ? "and HNC's own labels tell which namespaces it manages"
                                                    : "and every valid key counts as managed");
    return policy_manager(forest->policy) ? NULL
                                          : g_strdup("HNC's Deployment was not read, so its default flags are assumed "
                                                     "in addition to those that you gave");
}

static void add_partial_view(struct page *page, const struct forest *forest)
{
    if (!forest->partial)
        return;
    page_line(page, ROLE_WARNING, "?");
    page_cell(page, ROLE_WARNING, "this is a partial view: it has only the subtrees that you can read");
}

void page_caveats(struct page *page, const struct forest *forest)
{
    page_unreadable_resources(page, forest);
    if (!forest->namespace_count && !forest->from_cluster) {
        page_line(page, ROLE_WARNING, "?");
        page_cell(page, ROLE_WARNING, "the files contain no Namespace, HierarchyConfiguration or SubnamespaceAnchor");
        return;
    }
    add_partial_view(page, forest);
    g_autofree char *caveat = policy_caveat(forest);
    if (caveat) {
        page_line(page, ROLE_WARNING, "?");
        page_cell(page, ROLE_WARNING, "%s", caveat);
    }
}

static void add_release(struct page *page, const struct forest *forest)
{
    const char *evidence = NULL;
    enum release release = forest_release(forest, &evidence);
    const struct manager *manager = policy_manager(forest->policy);
    page_line(page, ROLE_DIM, "Release");
    if (!release)
        page_cell(page, ROLE_WARNING, "unknown, so v1.1 is assumed. You can set it with release in config.yaml");
    else
        page_cell(page, ROLE_TEXT, "%s%s, %s", release_name(release), release == RELEASE_1_1 ? " or later" : "",
                  evidence);
    if (manager && manager->tag)
        page_add(page, ROLE_DIM, " (tag %s)", manager->tag);
    if (release == RELEASE_1_0)
        page_remark(page, ROLE_TEXT,
                    "It has no AllowPropagate mode and no \"all\" exception. It copies Helm's Secrets, and never "
                    "Rancher's objects.");
    enum certainty enforced = forest_enforces_quotas(forest, &evidence);
    page_line(page, ROLE_DIM, "Quotas");
    if (enforced == CERTAINLY)
        page_cell(page, ROLE_TEXT, "enforced, %s", evidence);
    else
        page_cell(page, ROLE_WARNING, "%s", forest_quota_caveat(forest));
}

void page_unchecked_health(struct page *page, const struct forest *forest)
{
    g_autoptr(pair) unchecked = forest_unchecked_health(forest);
    EACH_PAIR (check, unchecked) {
        page_line(page, ROLE_WARNING, "?");
        page_cell(page, ROLE_WARNING, "HNC's %s not checked: %s", check->key, check->value);
    }
}

static void add_component(struct page *page, const struct forest *forest, enum component component)
{
    const struct component_status *status = &forest->components->status[component];
    const struct code *code = component_code(forest, component);
    const char *name = component_name(component);
    if (!status->checked && !status->why_unchecked)
        return;
    page_line(page, ROLE_DIM, "%c%s", g_ascii_toupper(*name), name + 1);
    if (code)
        page_cell(page, level_role(code->level), "%s %s", level_glyph(code->level), code->name);
    else if (status->outage)
        page_cell(page, ROLE_WARNING, "… %s", status->outage);
    else if (status->why_unchecked)
        page_cell(page, ROLE_WARNING, "? Not checked: %s", status->why_unchecked);
    else
        page_cell(page, ROLE_OK, "✓ OK");
}

static void add_own_problems(struct page *page, const struct forest *forest)
{
    g_autoptr(GPtrArray) problems = diagnostics_new();
    find_health_problems(problems, forest);
    EACH_ITEM (const struct diagnostic, problem, problems) {
        g_autofree char *sentence = problem_sentence(problem->message, forest);
        page_gap(page);
        page_line(page, level_role(problem->code->level), "%s %s", level_glyph(problem->code->level),
                  problem->code->name);
        page_remark(page, ROLE_TEXT, "%s", sentence);
        page_remark(page, ROLE_DIM, "Fix: %s.", problem->advice);
    }
}

static void add_installation(struct page *page, const struct forest *forest)
{
    const struct manager *manager = policy_manager(forest->policy);
    g_autofree char *caveat = policy_caveat(forest);
    g_autofree char *unused = forest_unused_flags(forest);
    page_heading(page, "Installation");
    add_release(page, forest);
    page_line(page, ROLE_DIM, "Flags");
    if (manager)
        page_cell(page, ROLE_TEXT, "from the Deployment %s%s%s", manager->name ? manager->name : "",
                  manager->only_webhooks ? ", which runs only the webhooks" : "",
                  manager->is_idle ? ", which is scaled to zero" : "");
    if (caveat)
        (manager ? page_remark : page_cell)(page, ROLE_WARNING, "%s", caveat);
    EACH_ITEM (const char, flag, policy_flags(forest->policy))
        page_remark(page, ROLE_DIM, "%s", flag);
    if (unused)
        page_remark(page, ROLE_WARNING, "%s", unused);
}

void page_health(struct page *page, const struct forest *forest)
{
    page_heading(page, "Health");
    if (!forest->read_at)
        page_line(page, ROLE_DIM, "Only a cluster can show whether HNC is running.");
    for (enum component component = 0; component < COMPONENT_COUNT && forest->read_at; component++)
        add_component(page, forest, component);
    add_own_problems(page, forest);
    add_installation(page, forest);
    if (forest->unreadable_resources || forest->partial)
        page_heading(page, "What forester cannot see");
    page_unreadable_resources(page, forest);
    add_partial_view(page, forest);
}

void page_propagating_kinds(struct page *page, const struct forest *forest)
{
    g_autoptr(GPtrArray) resources = forest_propagating_resources(forest);
    g_autofree char *caveat = forest_modes_caveat(forest);
    page_heading(page, "Kinds that propagate");
    page_line(page, ROLE_TEXT, "%s", "");
    EACH_ITEM (const struct resource, resource, resources) {
        page_add(page, ROLE_TEXT, "%s%s", resource == &ROLES ? "" : ", ", resource->kind);
        if (same(forest_mode(forest, resource), MODE_ALLOW))
            page_add(page, ROLE_DIM, " (%s)", caveat ? "some or all of them" : "only with select, treeSelect or all");
    }
    if (caveat)
        page_line(page, ROLE_WARNING, "? %s", caveat);
    else if (!mode_propagates(forest_mode(forest, &SECRETS)))
        page_add(page, ROLE_DIM, ". Other kinds, such as Secrets, do not.");
}

static void add_mode(struct page *page, const struct forest *forest, const char *id, const char *mode,
                     const cJSON *counts)
{
    const struct resource *resource = rest_mapper_configured(forest->rest_mapper, id);
    g_autoptr(GPtrArray) objects = resource ? forest_list(forest, resource, NULL) : NULL;
    double sources = 0;
    double copies = 0;
    EACH_ITEM (const struct object, held, objects) {
        const struct ns *ns = forest_namespace(forest, held->namespace);
        *(held->inherited_from ? &copies : &sources) += ns && !ns->unmanaged;
    }
    const cJSON *reported;
    const cJSON *stand_ins = resource && forest_why_unreadable(forest, resource) ? counts : NULL;
    cJSON_ArrayForEach (reported, stand_ins) {
        if (json_text(reported, "resource") &&
            rest_mapper_configures(forest->rest_mapper, json_text(reported, "resource"), resource) &&
            json_get(reported, "numSourceObjects")) {
            sources = cJSON_GetNumberValue(json_get(reported, "numSourceObjects"));
            copies = cJSON_GetNumberValue(json_get(reported, "numPropagatedObjects"));
        }
    }
    page_line(page, ROLE_TEXT, "%s", id);
    page_link(page, id);
    page_cell(page, same(mode, MODE_REMOVE) ? ROLE_WARNING : ROLE_TEXT, "%s", mode);
    page_cell(page, ROLE_TEXT, "%.0f", sources);
    page_cell(page, ROLE_TEXT, "%.0f", copies);
    if (!resource && pairs_find(forest->unreadable_resources, id))
        page_cell(page, ROLE_WARNING, "? not read");
    else if (!resource)
        page_cell(page, ROLE_ERROR, "✗ no such resource");
    else if (forest_why_unreadable(forest, resource))
        page_cell(page, ROLE_WARNING, "? as counted by HNC");
    else if (!forest->config && !resource_always_propagates(resource))
        page_cell(page, ROLE_WARNING, "? inferred from copies");
    else
        page_cell(page, ROLE_DIM, "%s", resource_always_propagates(resource) ? "always" : "");
}

void page_modes(struct page *page, const struct forest *forest)
{
    if (page_why_unreadable(page, forest, &HNC_CONFIGS))
        page_gap(page);
    g_autoptr(cJSON) config = forest->config ? object_to_json(forest->config) : NULL;
    const cJSON *counts = json_get(json_get(config, "status"), "resources");
    page_columns(page, "RESOURCE\tMODE\tSOURCES\tCOPIES\t");
    add_mode(page, forest, ROLES.id, MODE_PROPAGATE, counts);
    add_mode(page, forest, ROLE_BINDINGS.id, MODE_PROPAGATE, counts);
    EACH_PAIR (entry, forest->config ? forest->config->modes : forest->inferred_modes)
        add_mode(page, forest, entry->key, entry->value, counts);
    const struct condition *conditions = forest->config ? forest->config->conditions : NULL;
    page_heading(page, "Conditions");
    if (!conditions)
        page_line(page, ROLE_DIM, "%s", forest_why_unreadable(forest, &HNC_CONFIGS) ? "not known" : "none");
    for (const struct condition *at = conditions; at && at->type; at++) {
        page_line(page, ROLE_WARNING, "! %s: %s", at->type, at->reason);
        page_remark(page, ROLE_TEXT, "%s", at->message);
    }
}
