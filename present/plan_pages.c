/* A plan's verdict, requests and manifests, and what came of it. */
#include "present/plan_pages.h"

#include "client/text/yaml.h"
#include "model/forest/json.h"
#include "model/forest/object_json.h"

enum { UNMET_LISTED = 50, WARNINGS_OF_A_CODE = 6 };

static void add_finding(struct page *page, const struct finding *finding)
{
    bool is_error = finding->level == LEVEL_ERROR;
    enum role role = is_error || same(finding->code, "Overwrite") ? ROLE_ERROR : ROLE_WARNING;
    g_autofree char *message = g_strdelimit(g_strdup(finding->message), "\n", ' ');
    page_line(page, role, "%s", is_error ? "✗" : "!");
    page_cell(page, role, "%s", message);
}

void page_findings(struct page *page, const struct plan *plan)
{
    g_autoptr(GHashTable) by_code =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    EACH_ITEM (struct finding, finding, plan->findings) {
        if (finding->level == LEVEL_ERROR)
            add_finding(page, finding);
        if (!plan_allowed(plan))
            continue;
        if (!g_hash_table_contains(by_code, finding->code)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_code, (void *)finding->code, groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_code, finding->code), finding);
    }
    /* A change to many namespaces can warn of each, which would push its effects off the screen. */
    EACH_ITEM (const GPtrArray, group, groups) {
        guint shown = group->len <= WARNINGS_OF_A_CODE ? group->len : WARNINGS_OF_A_CODE / 2;
        for (guint i = 0; i < shown; i++)
            add_finding(page, group->pdata[i]);
        if (shown < group->len)
            page_remark(page, ROLE_WARNING, "… and %u more like these", group->len - shown);
    }
}

guint plan_namespaces_changed(const struct plan *plan)
{
    guint count = 0;
    const char *last = NULL;
    EACH_ITEM (const struct effect, effect, plan->effects) {
        count += effect->namespace != last && *effect->namespace;
        last = effect->namespace;
    }
    return count;
}

static bool has_steps(const struct plan *plan)
{
    EACH_ITEM (const struct write, write, plan->writes)
        if (write->deferred)
            return true;
    return false;
}

void page_verdict(struct page *page, const struct run *run)
{
    const struct plan *plan = run->plan;
    if (!plan_allowed(plan)) {
        page_line(page, ROLE_ERROR, "Refused; nothing was written.");
        return;
    }
    if (!plan->writes->len) {
        page_line(page, ROLE_OK, "✓ It is so already: there is nothing to change.");
        return;
    }

    page_line(page, ROLE_OK, "✓ rules pass");
    if (run->phase == RUN_CHECKING)
        page_add(page, ROLE_DIM, "   … asking the server (%u of %u)", run->position + 1, plan->writes->len);
    else if (!run->server_agrees)
        page_add(page, ROLE_DIM, "   no server was asked");
    else if (has_steps(plan))
        page_add(page, ROLE_OK, "   ✓ the server accepts the first step");
    else
        page_add(page, ROLE_OK, "   ✓ the server accepts it");
    guint changed = plan_namespaces_changed(plan);
    page_add(page, ROLE_TEXT, "   %u namespace%s change%s", changed, plural(changed), changed == 1 ? "s" : "");
}

void page_steps(struct page *page, const struct run *run)
{
    const struct plan *plan = run->plan;
    if (!plan_allowed(plan) || !has_steps(plan))
        return;
    page_gap(page);
    page_line(page, ROLE_DIM, "It takes %u steps. If it is interrupted, the same change finishes it.",
              plan->writes->len);
    if (plan->change->next)
        return;
    guint number = 0;
    EACH_ITEM (const struct write, write, plan->writes) {
        g_autofree char *title = write_title(write);
        page_line(page, ROLE_DIM, "%u.", ++number);
        page_cell(page, ROLE_TEXT, "%s", title);
        if (write->deferred && run->source->is_cluster)
            page_add(page, ROLE_DIM, " (not checked yet)");
    }
}

void page_requests(struct page *page, const struct plan *plan)
{
    EACH_ITEM (const struct write, write, plan->writes) {
        const struct object *target = write->target;
        g_autoptr(cJSON) body = write_body(write, write->base, false);
        if (write->deferred) {
            cJSON_DeleteItemFromObjectCaseSensitive(json_get(body, "metadata"), "resourceVersion");
            cJSON_DeleteItemFromObjectCaseSensitive(json_get(body, "preconditions"), "resourceVersion");
        }
        g_autofree char *text = json_print(body);
        page_gap(page);
        page_line(page, ROLE_TITLE, "%s %s/%s", write_method(write, write->base), target->resource->name, target->name);
        if (target->namespace)
            page_add(page, ROLE_TITLE, " in %s", target->namespace);
        if (write->deferred)
            page_add(page, ROLE_DIM, "  dry-run, and guarded by its version, just before it is sent");
        page_line(page, ROLE_TEXT, "%s", text);
    }
}

static void add_steps(struct page *page, const struct run *run)
{
    guint done = run_count_steps(run, STEP_DONE);
    guint total = run->plan->writes->len;
    if (run->phase == RUN_WRITING)
        page_line(page, ROLE_TEXT, "… written %u of %u", done, total);
    else
        page_line(page, done == total ? ROLE_OK : ROLE_ERROR, "%s written %u of %u", done == total ? "✓" : "✗", done,
                  total);
    for (guint i = 0; i < total; i++) {
        const struct step *step = &run->steps[i];
        if (step->state != STEP_FAILED && step->state != STEP_SKIPPED)
            continue;
        g_autofree char *title = write_title(run->plan->writes->pdata[i]);
        page_remark(page, step->failure ? ROLE_ERROR : ROLE_WARNING, "%s: %s", title,
                    step->failure ? step->failure : "not tried");
    }
    if (run->phase == RUN_OVER && done && done < total)
        page_line(page, ROLE_TEXT, "Make the same change again to finish it.");
}

static void add_verification(struct page *page, const struct run *run)
{
    guint real = run->expected - run->unmet->len - run->unobservable;
    if (run->phase == RUN_VERIFYING)
        page_line(page, ROLE_TEXT, "… %u of %u effects are real", real, run->expected);
    else if (run->unmet->len)
        page_line(page, ROLE_ERROR, "✗ only %u of %u effects are real; these are not:", real, run->expected);
    else if (run->expected)
        page_line(page, ROLE_OK, "✓ %u of %u effects confirmed", real, run->expected);
    if (run->unobservable)
        page_add(page, ROLE_WARNING, "; the other %u cannot be read", run->unobservable);
    for (guint i = 0; run->phase == RUN_OVER && i < MIN(run->unmet->len, UNMET_LISTED); i++) {
        const struct effect *effect = run->unmet->pdata[i];
        g_autofree char *text = effect_text(effect);
        page_remark(page, ROLE_TEXT, "%s: %s", effect->namespace, text);
    }
    if (run->phase == RUN_OVER && run->unmet->len > UNMET_LISTED)
        page_remark(page, ROLE_DIM, "… and %u more", run->unmet->len - UNMET_LISTED);
}

void page_outcome(struct page *page, const struct run *run)
{
    if (run->steps) {
        add_steps(page, run);
        add_verification(page, run);
    }
    if (run->status)
        page_line(page, run->phase == RUN_OVER ? ROLE_ERROR : ROLE_DIM, "%s", run->status);
}

static bool is_rewritten_later(const struct plan *plan, guint position)
{
    const struct write *write = plan->writes->pdata[position];
    const struct write *later;
    while ((later = item_at(plan->writes, ++position)) && later->part == write->part)
        if (object_compare(later->target, write->target) == 0 &&
            same(later->target->namespace, write->target->namespace))
            return true;
    return false;
}

static char *manifest_yaml(const struct object *result, const struct forest *forest)
{
    g_autoptr(object) committed = object_clone(result);
    for (enum meta meta = 0; meta < META_COUNT && result->resource == &NAMESPACES; meta++)
        EACH_PAIR (pair, result->meta[meta])
            if (forest_manages_key(forest, meta, pair->key))
                pairs_remove(&committed->meta[meta], pair->key);
    g_autoptr(cJSON) manifest = object_to_manifest(committed);
    return yaml_write(manifest);
}

char *plan_yaml(const struct plan *plan, const struct forest *forest)
{
    GString *yaml = g_string_new(NULL);
    for (guint i = 0; i < plan->writes->len; i++) {
        const struct write *write = plan->writes->pdata[i];
        if (is_rewritten_later(plan, i))
            continue;
        g_string_append(yaml, yaml->len ? "---\n" : "");
        g_autofree char *title = object_title(write->target);
        g_autofree char *harmless = g_strescape(title, NULL);
        g_autofree char *manifest = write->result ? manifest_yaml(write->result, forest) : NULL;
        if (write->verb == WRITE_DELETE_BAD_ANCHOR)
            g_string_append_printf(yaml, "# Delete %s, but only once its status is not Ok.\n", harmless);
        else if (!manifest)
            g_string_append_printf(yaml, "# Delete %s.\n", harmless);
        else if (!object_is_known_whole(write->result))
            g_string_append(yaml,
                            "# Metadata only: merge it into the object's manifest, and drop any other exception.\n");
        g_string_append(yaml, manifest ? manifest : "");
    }
    return g_string_free(yaml, false);
}
