#include "client/watch/liveness.h"

#include <time.h>

enum {
    BEAT_SECONDS = 1,
    OVERSLEPT_SECONDS = 5,
    SILENCE_SECONDS = 10,
    PROBE_TIMEOUT_MS = 5000,
    ANXIOUS_PROBE_TIMEOUT_MS = 3000,
};

struct liveness {
    struct informer_set *informer_set;
    void (*revived)(void *data);
    void *data;
    guint timer;
    time_t last_beat;
    struct http_call *probe;
    gint64 probed_at;
    bool often, unanswered;
};

#ifndef CLOCK_BOOTTIME
#define CLOCK_BOOTTIME CLOCK_MONOTONIC /* which on macOS runs during sleep */
#endif

/* Unlike the monotonic clock, this one runs while the machine sleeps. */
static time_t seconds_since_boot(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec;
}

static void probe(struct liveness *liveness);

static void probe_ended(const struct http_reply *reply, void *data)
{
    struct liveness *liveness = data;
    bool was_unanswered = liveness->unanswered;
    gint64 now = g_get_monotonic_time();
    liveness->probe = NULL;
    liveness->unanswered = reply->status == 0 && liveness->informer_set->heard_at < liveness->probed_at;
    if (!liveness->unanswered) {
        liveness->informer_set->heard_at = now;
        if (was_unanswered)
            liveness->revived(liveness->data);
    } else if (now - liveness->probed_at > G_USEC_PER_SEC || !liveness->often) {
        /* libcurl would go on using the dead connection. */
        http_reset(liveness->informer_set->http, reply->error->message);
        /* At once, or an informer's new connection could hang for a while before any probe is waiting to time it out.
         */
        liveness->often = true;
        probe(liveness);
    }
}

static void probe(struct liveness *liveness)
{
    liveness->probed_at = g_get_monotonic_time();
    liveness->probe = http_send(
        liveness->informer_set->http,
        &(struct http_request){ .path = "/version",
                                .done = probe_ended,
                                .data = liveness,
                                .timeout_ms = liveness->often ? ANXIOUS_PROBE_TIMEOUT_MS : PROBE_TIMEOUT_MS });
}

/* Watches have no heartbeat: an idle one may say nothing for minutes. */
static gboolean beat(void *data)
{
    struct liveness *liveness = data;
    time_t last_beat = liveness->last_beat;
    liveness->last_beat = seconds_since_boot();
    if (liveness->last_beat - last_beat > OVERSLEPT_SECONDS) {
        http_cancel(g_steal_pointer(&liveness->probe));
        http_reset(liveness->informer_set->http, "reconnecting after a pause");
    }
    gint64 silence = g_get_monotonic_time() - liveness->informer_set->heard_at;
    if (!liveness->probe && silence >= (gint64)(liveness->often ? BEAT_SECONDS : SILENCE_SECONDS) * G_USEC_PER_SEC)
        probe(liveness);
    return G_SOURCE_CONTINUE;
}

struct liveness *liveness_new(struct informer_set *informer_set, void (*revived)(void *data), void *data)
{
    struct liveness *liveness = g_new(struct liveness, 1);
    *liveness = (struct liveness){
        .informer_set = informer_set, .revived = revived, .data = data, .last_beat = seconds_since_boot()
    };
    liveness->timer = g_timeout_add(BEAT_SECONDS * 1000, beat, liveness);
    informer_set->heard_at = g_get_monotonic_time();
    return liveness;
}

void liveness_free(struct liveness *liveness)
{
    if (!liveness)
        return;
    g_source_remove(liveness->timer);
    http_cancel(liveness->probe);
    g_free(liveness);
}

void liveness_probe_often(struct liveness *liveness, bool often)
{
    liveness->often = often;
}
