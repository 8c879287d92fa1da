#include "toy_cluster.h"

#include "client/config/command_line.h"
#include "model/base/json.h"
#include "model/forest/hierarchy.h"
#include "model/forest/object_json.h"
#include "model/hnc/admission.h"
#include "model/hnc/apply.h"
#include "model/hnc/excerpt.h"
#include "model/hnc/reconcile.h"
#include "model/plan/engine.h"
#include "model/plan/simulation.h"
#include "present/draft_file.h"

enum { TICK_MICROSECONDS = 20000, MOST_TICKS = 100000, CONTROLLER_ODDS = 6, WATCH_ODDS = 3 };

struct event {
    struct object *object;
    bool is_deletion;
};

static void event_free(void *data)
{
    object_unref(((struct event *)data)->object);
    g_free(data);
}

static void note_change(const struct object *old, const struct object *now, void *data)
{
    struct toy *toy = data;
    g_hash_table_add(toy->changed, object_ref(now ? now : old));
    if (old && now && !old->inherited_from && now->inherited_from)
        g_string_append_printf(toy->losses, "%s's own %s %s\n", old->namespace, old->resource->kind, old->name);
}

static int by_identity(const void *a, const void *b)
{
    const struct object *left = *(struct object *const *)a;
    const struct object *right = *(struct object *const *)b;
    return object_compare(left, right) ? object_compare(left, right) : g_strcmp0(left->namespace, right->namespace);
}

/* Gives what has changed a new version, and queues it for the watches. */
static void publish(struct toy *toy)
{
    g_autoptr(GPtrArray) changed = baseline_objects(&(struct baseline){ .touched = toy->changed });
    g_ptr_array_sort(changed, by_identity);
    EACH_ITEM (const struct object, object, changed) {
        const struct object *stored = forest_get(toy->server, object->resource, object->namespace, object->name);
        const struct object *latest = stored ? stored : object;
        g_autofree char *version = g_strdup_printf("%u", ++toy->versions);
        bool is_born = !latest->uid && (object->resource == &NAMESPACES || object->resource == &ANCHORS);
        struct event event = { object_clone_stored(latest, version, is_born ? version : latest->uid), !stored };
        if (stored)
            forest_put(toy->server, object_ref(event.object));
        g_ptr_array_add(toy->events, g_memdup2(&event, sizeof event));
    }
    g_hash_table_remove_all(toy->changed);
}

static void label_trees(struct forest *server)
{
    EACH_VALUE (const struct ns, ns, server->nodes) {
        guint64 labels = 0;
        guint64 depth = 0;
        for (const struct ns *at = ns->self ? ns : NULL; at; at = ns_inherits_from(at))
            labels += tree_label_hash(at->name, strlen(at->name), depth++);
        if (ns->self && ns->self->tree_labels != labels) {
            struct object *labelled = object_clone(ns->self);
            labelled->tree_labels = labels;
            forest_put(server, labelled);
        }
    }
}

static void write_statuses(struct forest *server)
{
    g_autoptr(GPtrArray) quotas = forest_list(server, &HIERARCHICAL_QUOTAS, NULL);
    EACH_ITEM (const struct object, quota, quotas) {
        if (quota->status_lags) {
            struct object *counted = object_clone(quota);
            counted->status_lags = false;
            forest_put(server, counted);
        }
    }
    g_autoptr(cJSON) config = server->config ? object_to_json(server->config) : NULL;
    const cJSON *due = json_get(json_get(config, "spec"), "resources");
    const cJSON *shown = json_get(json_get(config, "status"), "resources");
    if ((due || shown) && !cJSON_Compare(due, shown, true)) {
        cJSON_DeleteItemFromObjectCaseSensitive(config, "status");
        cJSON_AddItemToObject(json_section(config, "status"), "resources", cJSON_Duplicate(due, true));
        forest_put(server, object_from_json(&HNC_CONFIGS, config));
    }
}

static void run_controller(struct forest *server)
{
    reconcile(server);
    label_trees(server);
    write_statuses(server);
}

bool toy_is_reconciled(struct toy *toy)
{
    g_autoptr(forest) reconciled = forest_clone(toy->server);
    guint64 revision = reconciled->revision;
    reconcile(reconciled);
    return reconciled->revision == revision;
}

/* Each resource has a watch of its own, so only its own events keep their order. NULL stands for all. */
static void deliver(struct toy *toy, const struct resource *resource)
{
    for (guint i = 0; i < toy->events->len;) {
        const struct event *event = toy->events->pdata[i];
        const struct object *object = event->object;
        if (resource && object->resource != resource) {
            i++;
            continue;
        }
        if (event->is_deletion)
            forest_remove(toy->source.forest, object->resource, object->namespace, object->name);
        else
            forest_put(toy->source.forest, object_ref(object));
        g_ptr_array_remove_index(toy->events, i);
    }
}

static void store(struct toy *toy, const struct write *write)
{
    const struct object *old = write_find(write, toy->server);
    guint64 tree_labels = old && old->resource == &NAMESPACES ? old->tree_labels : 0;
    write_apply(write, toy->server);
    if (tree_labels && write->patch) { /* a patch leaves them alone */
        struct object *labelled = object_clone(write_find(write, toy->server));
        labelled->tree_labels = tree_labels;
        forest_put(toy->server, labelled);
    }
    publish(toy);
}

static bool is_outdated(const struct toy *toy, const struct write *write)
{
    const struct object *stored = write_find(write, toy->server);
    if (same(write_method(write, write->base), "POST"))
        return stored || (write->target->namespace && !forest_namespace(toy->server, write->target->namespace));
    return !stored || !same(stored->resource_version, write->base->resource_version);
}

static void serve(struct toy *toy, const struct toy_request *request)
{
    struct api_result result = { .status = API_ACCEPTED };
    const struct object *target = request->target;
    g_autoptr(GPtrArray) refusals = NULL;
    if (toy->intercept && toy->intercept(toy, request, &result)) {
        request->done(&result, request->data);
        return;
    }
    if (!request->write) {
        result.object = forest_get(toy->server, target->resource, target->namespace, target->name);
    } else if (is_outdated(toy, request->write)) {
        result = (struct api_result){ .status = API_CONFLICT, .message = "the object has been modified" };
    } else if ((refusals = refusals_of_write(toy->server, request->write))->len) {
        result = (struct api_result){ .status = API_REFUSED,
                                      .message = ((const struct diagnostic *)refusals->pdata[0])->message,
                                      .by_webhook = true };
    } else if (!request->dry_run) {
        store(toy, request->write);
        toy->writes++;
        result.status = toy->loses_answers ? API_LOST : API_ACCEPTED;
    }
    request->done(&result, request->data);
}

static void request_clear(struct toy_request *request)
{
    write_free(request->write);
    object_unref(request->target);
    *request = (struct toy_request){ 0 };
}

void toy_tick(struct toy *toy, struct run *run)
{
    toy->now += TICK_MICROSECONDS;
    if (!toy->controller_is_down && !g_rand_int_range(toy->random, 0, CONTROLLER_ODDS)) {
        run_controller(toy->server);
        publish(toy);
    }
    while (toy->events->len && g_rand_int_range(toy->random, 0, WATCH_ODDS)) {
        const struct event *event = toy->events->pdata[g_rand_int_range(toy->random, 0, (gint32)toy->events->len)];
        deliver(toy, event->object->resource);
    }
    struct toy_request request = toy->request;
    toy->request = (struct toy_request){ 0 };
    if (request.done)
        serve(toy, &request);
    request_clear(&request);
    if (run)
        run_advance(run);
}

void toy_follow(struct toy *toy, struct run *run)
{
    for (int ticks = 0; run->phase != RUN_REVIEW && run->phase != RUN_OVER; ticks++) {
        if (ticks == MOST_TICKS)
            g_error("the run does not end: %s", run->status);
        toy_tick(toy, run);
    }
}

void toy_rest(struct toy *toy)
{
    if (!toy->controller_is_down)
        run_controller(toy->server);
    publish(toy);
    deliver(toy, NULL);
}

bool toy_meddle(struct toy *toy, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(change) theirs = step_from_words(words, &error);
    g_autoptr(plan) planned = plan_new(toy->server, theirs);
    EACH_ITEM (const struct write, write, planned->writes) {
        if (write->deferred)
            run_controller(toy->server);
        store(toy, write);
    }
    return plan_allowed(planned);
}

static void toy_send(struct source *source, const struct write *write, const struct object *current, bool dry_run,
                     api_callback done, void *data)
{
    struct toy *toy = (struct toy *)source;
    g_assert(!toy->request.done);
    toy->request =
        (struct toy_request){ write_new(write->verb, write->target, current, cJSON_Duplicate(write->patch, true)),
                              object_ref(write->target), dry_run, done, data };
}

static void toy_read_back(struct source *source, const struct object *target, api_callback done, void *data)
{
    ((struct toy *)source)->request = (struct toy_request){ .target = object_ref(target), .done = done, .data = data };
}

static void toy_cancel(struct source *source, void *data G_GNUC_UNUSED)
{
    request_clear(&((struct toy *)source)->request);
}

static void toy_read_consistently(struct source *source)
{
    ((struct toy *)source)->consistent_reads++;
    deliver((struct toy *)source, NULL);
}

static gint64 toy_now(void *data)
{
    return ((const struct toy *)data)->now;
}

struct run *toy_run(struct toy *toy, const GPtrArray *steps, struct run_request options)
{
    options.clock = (struct run_clock){ toy_now, toy };
    options.steps = steps;
    return run_start(&toy->source, options, NULL);
}

struct toy *toy_new(const struct forest *forest, guint32 seed)
{
    static const struct source_ops ops = {
        .send = toy_send, .read_back = toy_read_back, .cancel = toy_cancel, .read_consistently = toy_read_consistently
    };
    struct toy *toy = g_new(struct toy, 1);
    *toy = (struct toy){
        .source = { &ops, .forest = forest_new_like(forest), .is_cluster = true, .has_tree = true, .is_current = true },
        .server = forest_new_like(forest),
        .losses = g_string_new(NULL),
        .random = g_rand_new_with_seed(seed),
        .changed = object_set_new(),
        .events = g_ptr_array_new_with_free_func(event_free),
    };
    forest_observe(toy->server, note_change, toy);
    g_autoptr(GPtrArray) objects = forest_list(forest, NULL, NULL);
    g_ptr_array_extend_and_steal(objects, forest_list(forest, &HNC_CONFIGS, NULL));
    EACH_ITEM (const struct object, object, objects)
        forest_put(toy->server, object_ref(object));
    toy_rest(toy);
    return toy;
}

void toy_free(struct toy *toy)
{
    request_clear(&toy->request);
    forest_free(toy->source.forest);
    forest_free(toy->server);
    g_string_free(toy->losses, true);
    g_rand_free(toy->random);
    g_hash_table_unref(toy->changed);
    g_ptr_array_unref(toy->events);
    g_free(toy);
}
