#include "client/apply/look_ahead.h"

#include "model/base/json.h"

enum { LANES = 8, FEWEST_WRITES = 2 * LANES };

struct lane {
    struct look_ahead *ahead;
    enum early_result *awaited; /* or NULL if it is idle */
};

struct look_ahead {
    struct run *run;
    void (*advance)(struct run *run);
    enum early_result *results; /* two for each write: its own, and its Namespace's */
    guint next, end;            /* indexes of those */
    struct lane lanes[LANES];
};

bool write_makes_namespace(const struct write *write, const struct forest *forest)
{
    return write->verb == WRITE_CREATE && write->target->resource == &ANCHORS &&
           !forest_namespace(forest, write->target->name);
}

struct write *namespace_write_new(const struct object *anchor)
{
    g_autoptr(object) namespace = object_new(&NAMESPACES, NULL, anchor->name);
    cJSON *patch = cJSON_CreateObject();
    json_add_text(json_section(json_section(patch, "metadata"), "annotations"), SUBNAMESPACE_OF, anchor->namespace);
    return write_new(WRITE_CREATE, namespace, NULL, patch);
}

struct look_ahead *look_ahead_new(struct run *run, void (*advance)(struct run *run))
{
    if (!run->source->http || run->plan->writes->len < FEWEST_WRITES)
        return NULL;
    struct look_ahead *ahead = g_new0(struct look_ahead, 1);
    ahead->run = run;
    ahead->advance = advance;
    ahead->end = 2 * run->plan->writes->len;
    ahead->results = g_new0(enum early_result, ahead->end);
    for (guint i = 0; i < LANES; i++)
        ahead->lanes[i].ahead = ahead;
    return ahead;
}

void look_ahead_free(struct look_ahead *ahead)
{
    if (!ahead)
        return;
    for (guint i = 0; i < LANES; i++)
        ahead->run->source->ops->cancel(ahead->run->source, &ahead->lanes[i]);
    g_free(ahead->results);
    g_free(ahead);
}

static void was_answered(const struct api_result *result, void *data)
{
    struct lane *lane = data;
    /* HNC's own webhook would judge HNC's request for a Namespace differently. */
    bool is_ignored = (lane->awaited - lane->ahead->results) % 2 && result->by_webhook;
    *g_steal_pointer(&lane->awaited) =
        (result->status == API_ACCEPTED && !result->message) || is_ignored ? EARLY_PASSED : EARLY_UNKNOWN;
    if (result->status == API_BUSY || result->status == API_FAILED || result->status == API_LOST)
        lane->ahead->end = 0; /* a server in trouble gets one request at a time */
    lane->ahead->advance(lane->ahead->run);
}

/* Returns false if it is too early to tell whether to send it. */
static bool send_next(struct look_ahead *ahead, struct lane *lane)
{
    struct source *source = ahead->run->source;
    const struct write *write = ahead->run->plan->writes->pdata[ahead->next / 2];
    const struct object *current = write_find(write, source->forest);
    bool of_namespace = ahead->next % 2;
    enum permission permission = PERMISSION_GRANTED;
    if (write->deferred || (of_namespace ? !write_makes_namespace(write, source->forest) : !write_fits(write, current)))
        permission = PERMISSION_DENIED;
    else if (of_namespace)
        permission = source_can_i(source, "create", &NAMESPACES, NULL);
    if (permission == PERMISSION_GRANTED) {
        struct write *namespace = of_namespace ? namespace_write_new(write->target) : NULL;
        lane->awaited = &ahead->results[ahead->next];
        *lane->awaited = EARLY_AWAITED;
        source->ops->send(source, namespace ? namespace : write, namespace ? NULL : current, true, was_answered, lane);
        write_free(namespace);
    }
    ahead->next += permission != PERMISSION_ASKING;
    return permission != PERMISSION_ASKING;
}

enum early_result look_ahead_result(struct look_ahead *ahead, guint position, bool of_namespace)
{
    if (!ahead)
        return EARLY_UNKNOWN;
    guint index = 2 * position + of_namespace;
    ahead->next = MAX(ahead->next, index);
    for (guint i = 0; i < LANES; i++)
        while (!ahead->lanes[i].awaited && ahead->next < ahead->end && send_next(ahead, &ahead->lanes[i]))
            continue;
    return ahead->results[index];
}
