#include "client/pulse.h"

#include <time.h>

enum {
    BEAT_SECONDS = 1,
    OVERSLEPT_SECONDS = 5,
    SILENCE_SECONDS = 10,
    PROBE_TIMEOUT_MS = 5000,
    ANXIOUS_PROBE_TIMEOUT_MS = 3000,
};

struct pulse {
    struct feed_hub *hub;
    void (*revived)(void *data);
    void *data;
    guint timer;
    time_t last_beat;
    struct http_call *probe;
    gint64 probed_at;
    bool anxious, unanswered;
};

/* Unlike the monotonic clock, this one runs while the machine sleeps. */
static time_t seconds_since_boot(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec;
}

static void probe(struct pulse *pulse);

static void probe_ended(const struct http_reply *reply, void *data)
{
    struct pulse *pulse = data;
    bool was_unanswered = pulse->unanswered;
    gint64 now = g_get_monotonic_time();
    pulse->probe = NULL;
    pulse->unanswered = reply->status == 0 && pulse->hub->heard_at < pulse->probed_at;
    if (!pulse->unanswered) {
        pulse->hub->heard_at = now;
        if (was_unanswered)
            pulse->revived(pulse->data);
    } else if (now - pulse->probed_at > G_USEC_PER_SEC || !pulse->anxious) {
        /* libcurl would go on using the dead connection. */
        http_reset(pulse->hub->http, reply->error->message);
        /* At once, or a feed's new connection could hang for a while before any probe is waiting to time it out. */
        pulse->anxious = true;
        probe(pulse);
    }
}

static void probe(struct pulse *pulse)
{
    pulse->probed_at = g_get_monotonic_time();
    pulse->probe =
        http_send(pulse->hub->http,
                  &(struct http_request){ .path = "/version",
                                          .done = probe_ended,
                                          .data = pulse,
                                          .timeout_ms = pulse->anxious ? ANXIOUS_PROBE_TIMEOUT_MS : PROBE_TIMEOUT_MS });
}

/* Watches have no heartbeat: an idle one may say nothing for minutes. */
static gboolean beat(void *data)
{
    struct pulse *pulse = data;
    time_t last_beat = pulse->last_beat;
    pulse->last_beat = seconds_since_boot();
    if (pulse->last_beat - last_beat > OVERSLEPT_SECONDS) {
        http_cancel(g_steal_pointer(&pulse->probe));
        http_reset(pulse->hub->http, "reconnecting after a pause");
    }
    gint64 silence = g_get_monotonic_time() - pulse->hub->heard_at;
    if (!pulse->probe && silence >= (gint64)(pulse->anxious ? BEAT_SECONDS : SILENCE_SECONDS) * G_USEC_PER_SEC)
        probe(pulse);
    return G_SOURCE_CONTINUE;
}

struct pulse *pulse_new(struct feed_hub *hub, void (*revived)(void *data), void *data)
{
    struct pulse *pulse = g_new(struct pulse, 1);
    *pulse = (struct pulse){ .hub = hub, .revived = revived, .data = data, .last_beat = seconds_since_boot() };
    pulse->timer = g_timeout_add(BEAT_SECONDS * 1000, beat, pulse);
    hub->heard_at = g_get_monotonic_time();
    return pulse;
}

void pulse_free(struct pulse *pulse)
{
    if (!pulse)
        return;
    g_source_remove(pulse->timer);
    http_cancel(pulse->probe);
    g_free(pulse);
}

void pulse_set_anxious(struct pulse *pulse, bool anxious)
{
    pulse->anxious = anxious;
}
