#include "model/sync/sync.h"

#include "model/hnc/access.h"
#include "model/hnc/problems.h"
#include "model/sync/review.h"

/* A finding, and the tools that it is true of. */
struct shared_finding {
    struct diagnostic *finding;
    unsigned tools;
};

struct judging {
    struct git_sync *sync;
    GPtrArray *found; /* owns the diagnostics */
    GHashTable *by_text;
    GPtrArray *shared; /* struct shared_finding, in the order found */
};

unsigned sync_infer_tools(const struct sync_input *input)
{
    const struct revision *const revisions[] = { &input->files, &input->base };
    unsigned tools = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(revisions); i++) {
        EACH_ITEM (const struct declared, declared, revisions[i]->declared) {
            const struct object *object = declared->object;
            tools |= tools_marking(object) |
                     tools_marking(forest_get(input->present, object->resource, object->namespace, object->name));
        }
    }
    return tools && !(tools & (tools - 1)) ? tools : ALL_TOOLS;
}

static void share_findings(struct judging *judging, const GPtrArray *findings, enum sync_tool tool)
{
    EACH_ITEM (const struct diagnostic, finding, findings) {
        g_autofree char *key =
            g_strdup_printf("%s %p %s", finding->code->name, (void *)finding->object, finding->message);
        struct shared_finding *shared = g_hash_table_lookup(judging->by_text, key);
        if (!shared) {
            shared = g_new0(struct shared_finding, 1);
            shared->finding = diagnostics_add_copy(judging->found, finding);
            g_hash_table_insert(judging->by_text, g_steal_pointer(&key), shared);
            g_ptr_array_add(judging->shared, shared);
        }
        shared->tools |= TOOL_BIT(tool);
    }
}

/* When the tool is not known, a deletion that depends on it is an error. A refusal that comes only from the order of
 * Flux or Argo CD destroys nothing, and is a warning. */
static const struct code *code_among_tools(const struct git_sync *sync, const struct shared_finding *shared)
{
    const struct code *code = shared->finding->code;
    if (code == &CODE_PRUNED && (sync->tools & ~sync->failing & ~shared->tools))
        return &CODE_PRUNED_ERROR;
    if (code->level != LEVEL_ERROR || (code->flags & DESTROYS_DATA) || (shared->tools & TOOL_BIT(TOOL_KUBECTL)))
        return code;
    return code_as_warning(code);
}

static void name_tools(struct judging *judging)
{
    struct git_sync *sync = judging->sync;
    EACH_ITEM (const struct shared_finding, shared, judging->shared) {
        /* If not even kubectl gets through, the order is not the cause. */
        if (shared->finding->code == &CODE_SYNC_BLOCKED && sync->failing == ALL_TOOLS)
            continue;
        struct diagnostic *finding = diagnostics_add_copy(sync->findings, shared->finding);
        if (shared->tools == sync->tools || finding->code == &CODE_SYNC_BLOCKED || finding->code == &CODE_NOT_SYNCED)
            continue;
        g_autofree char *tools = tools_text(shared->tools);
        finding->code = code_among_tools(sync, shared);
        text_replace(&finding->message, g_strdup_printf("With %s: %s", tools, finding->message));
    }
}

static bool ends_alike(const struct replay *a, const struct replay *b)
{
    return a->succeeds == b->succeeds && a->plan->deleted->len == b->plan->deleted->len &&
           a->plan->access->len == b->plan->access->len && effects_equal(a->plan->effects, b->plan->effects);
}

static bool shows_more(const struct replay *replay, const struct replay *other)
{
    if (replay->plan->deleted->len != other->plan->deleted->len)
        return replay->plan->deleted->len > other->plan->deleted->len;
    if (replay->plan->overwrites != other->plan->overwrites)
        return replay->plan->overwrites > other->plan->overwrites;
    return replay->succeeds && !other->succeeds;
}

/* HNC has nothing to do with them, so they are not planned. But the access shown would mislead without a warning. */
static void warn_of_cluster_binding(GPtrArray *findings, const struct sync_input *input, const struct sync_step *step)
{
    const struct object *binding = step->declared->object;
    const struct object *current = forest_get(input->present, binding->resource, NULL, binding->name);
    if (!forest_knows_cluster_bindings(input->present))
        current = input->has_base ? sync_step_target(step, input->present) : binding;
    bool matches = current && same(current->role, binding->role) && pairs_equal(current->subjects, binding->subjects);
    const char *verb = current ? "changes" : "creates";
    if (step->prunes ? current != NULL : !matches)
        diagnostic_on_object(findings, &CODE_CLUSTER_ACCESS, binding,
                             "the sync %s ClusterRoleBinding %s, which affects access in every namespace. The changes "
                             "of access shown here do not include that",
                             step->prunes ? "prunes" : verb, binding->name);
}

static bool has_other_edits(const struct replay *replay)
{
    EACH_ITEM (const struct sync_step, step, replay->planned)
        if (!same(step->declared->object->resource->group, HNC_GROUP))
            return true;
    EACH_ITEM (const struct sync_step, step, replay->input->has_base ? replay->steps : NULL) {
        const cJSON *json = step->declared->json;
        if (!step->concerns_hnc && (step->prunes || !step->former ||
                                    (json && step->former->json && !cJSON_Compare(json, step->former->json, true))))
            return true;
    }
    return false;
}

static GHashTable *problems_of(const struct forest *forest)
{
    GHashTable *identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) problems = problems_find(forest);
    EACH_ITEM (const struct diagnostic, problem, problems)
        g_hash_table_add(identities, problem_identity(problem));
    return identities;
}

/* Takes the replay's plan. */
static void describe(struct git_sync *sync, struct replay *replay, GHashTable *known_contents)
{
    EACH_ITEM (const struct sync_step, step, replay->steps)
        if (step->declared->object->resource == &CLUSTER_ROLE_BINDINGS)
            warn_of_cluster_binding(sync->findings, replay->input, step);
    sync->drift = sync_drift_find(replay, known_contents, sync->findings);
    sync->unchecked = replay_unchecked_resources(replay);
    sync->has_other_edits = has_other_edits(replay);
    sync->tool = replay->tool;
    sync->plan = g_steal_pointer(&replay->plan);
}

struct git_sync *sync_new(const struct sync_input *input, unsigned tools, GHashTable *known_contents)
{
    struct git_sync *sync = g_new(struct git_sync, 1);
    *sync = (struct git_sync){ .tools = tools,
                               .findings = diagnostics_new(),

                               .has_base = input->has_base };
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) shared = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known_problems = problems_of(input->present);
    g_autoptr(GPtrArray) found = diagnostics_new();
    struct judging judging = { sync, found, by_text, shared };
    struct replay shown = { .input = input };
    for (enum sync_tool tool = 0; tool < TOOL_COUNT; tool++) {
        if (!(tools & TOOL_BIT(tool)))
            continue;
        struct replay replay = replay_sync(input, tool);
        g_autoptr(GPtrArray) findings = review_replay(&replay, known_problems);
        share_findings(&judging, findings, tool);
        sync->failing |= replay.succeeds ? 0 : TOOL_BIT(tool);
        sync->depends_on_tool |= shown.plan && !ends_alike(&replay, &shown);
        if (!shown.plan || shows_more(&replay, &shown)) {
            replay_clear(&shown);
            shown = replay;
        } else {
            replay_clear(&replay);
        }
    }
    name_tools(&judging);
    describe(sync, &shown, known_contents);
    replay_clear(&shown);
    return sync;
}

void sync_free(struct git_sync *sync)
{
    if (!sync)
        return;
    plan_free(sync->plan);
    g_ptr_array_unref(sync->findings);
    sync_drift_clear(&sync->drift);
    g_ptr_array_unref(sync->unchecked);
    g_free(sync);
}
