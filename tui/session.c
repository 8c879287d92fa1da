#include "tui/session.h"

#include "client/api/lookup_reader.h"
#include "client/open.h"
#include "client/source/settings.h"
#include "model/forest/hierarchy.h"

enum {
    FLASH_MS = 1200,
    FLASH_SWEEP_MS = 200,
    FLASH_LEVELS = 8,
    LAG_GRACE_SECONDS = 10,
    DRIFT_DELAY_MS = 1000,
    GENERATION_SHIFT = 40, /* above any revision */
};

struct flash {
    gint64 own_until, below_until;
};

static gboolean has_faded(void *name G_GNUC_UNUSED, void *value, void *now)
{
    const struct flash *flash = value;
    return MAX(flash->own_until, flash->below_until) <= *(gint64 *)now;
}

static gboolean sweep_flashes(void *data)
{
    struct session *session = data;
    gint64 now = g_get_monotonic_time();
    g_hash_table_foreach_remove(session->flashes, has_faded, &now);
    session->revision++;
    if (g_hash_table_size(session->flashes) == 0)
        session->flash_timer = 0;
    return session->flash_timer != 0;
}

static void start_flash(struct session *session, const char *name)
{
    gint64 until = g_get_monotonic_time() + FLASH_MS * 1000;
    const struct ns *ns = forest_namespace(session->source->forest, name);
    for (int level = 0; ns && level < FLASH_LEVELS; level++, ns = ns_outline_parent(ns)) {
        struct flash *flash = g_hash_table_lookup(session->flashes, ns->name);
        if (!flash) {
            flash = g_new0(struct flash, 1);
            g_hash_table_insert(session->flashes, (char *)interned_ref(ns->name), flash);
        }
        *(level ? &flash->below_until : &flash->own_until) = until;
    }
    if (!session->flash_timer)
        session->flash_timer = g_timeout_add(FLASH_SWEEP_MS, sweep_flashes, session);
}

bool session_flashes(const struct session *session, const char *namespace, bool folded)
{
    const struct flash *flash = g_hash_table_lookup(session->flashes, namespace);
    return flash && MAX(flash->own_until, folded ? flash->below_until : 0) > g_get_monotonic_time();
}

static gboolean count_lag(void *data)
{
    struct session *session = data;
    const char *example = NULL;
    gint64 now = g_get_monotonic_time();
    bool any = drift_count(session->drift, now + 1, &example) > 0;
    guint lagging = drift_count(session->drift, now - LAG_GRACE_SECONDS * G_USEC_PER_SEC, &example);
    session->revision += lagging != session->lagging;
    session->lagging = lagging;
    g_free(session->lag_example);
    session->lag_example = g_strdup(example);
    g_clear_handle_id(&session->lag_timer, g_source_remove);
    if (any && !lagging)
        session->lag_timer = g_timeout_add_seconds(1, count_lag, session);
    return G_SOURCE_REMOVE;
}

static gboolean check_drift(void *data)
{
    struct session *session = data;
    bool more = session->source->is_current &&
                drift_check_some(session->drift, session->source->forest, g_get_monotonic_time());
    session->drift_timer = more ? g_idle_add_full(G_PRIORITY_LOW, check_drift, session, NULL) : 0;
    if (!more)
        count_lag(session);
    return G_SOURCE_REMOVE;
}

static void check_drift_soon(struct session *session)
{
    if (!session->drift_timer && session->source->is_cluster)
        session->drift_timer = g_timeout_add(DRIFT_DELAY_MS, check_drift, session);
}

/* The first read of a resource is not activity. A tenant reads one namespace at a time, so it waits for all of them. */
static bool is_news(const struct session *session, const struct resource *resource)
{
    const struct forest *forest = session->source->forest;
    if (resource_shapes_tree(resource))
        return session->source->has_tree;
    return session->source->has_tree && !forest_why_unreadable(forest, resource) &&
           (!forest->partial || session->has_read_all);
}

static void observe(const struct object *old, const struct object *now, void *data)
{
    struct session *session = data;
    const struct object *either = now ? now : old;
    const struct forest *forest = session->source->forest;
    if (!is_news(session, either->resource))
        return;
    activity_observe(session->activity, forest, old, now);
    if (either->resource == &NAMESPACES || either->resource == &ANCHORS)
        start_flash(session, either->name);
    else if (either->resource == &HIERARCHIES)
        start_flash(session, either->namespace);
    if (session->source->is_cluster)
        drift_notice(session->drift, either);
    check_drift_soon(session);
}

void session_update(struct session *session)
{
    const struct source *source = session->source;
    if (source->is_current && !session->was_current) {
        session->all_read_in = session->has_read_all ? session->all_read_in : source->forest->revision;
        session->has_read_all = true;
        drift_notice_all(session->drift);
        check_drift_soon(session);
    }
    session->was_current = source->is_current;
    if (source->has_tree)
        problem_watch_update(&session->problems, source->forest, (const char *const *)session->roots);
    if (session->aged_for != session->problems.revision)
        problem_ages_note(&session->ages, session->problems.found, session->knows_all_problems);
    session->aged_for = session->problems.revision;
    session->knows_all_problems |= session->has_read_all && session->problems.found_in >= session->all_read_in;
    if (session_preview(session))
        draft_update(session->draft, (const char *const *)session->roots);
}

const struct preview *session_preview(const struct session *session)
{
    return session->draft && !session_draft_run(session) ? session->draft->preview : NULL;
}

const struct forest *session_forest(const struct session *session)
{
    return session_preview(session) ? session->draft->preview->forest : session->source->forest;
}

const GPtrArray *session_problems(const struct session *session)
{
    return session_preview(session) ? session->draft->problems.found : session->problems.found;
}

static guint64 preview_generation(const struct session *session)
{
    return session_preview(session) ? (guint64)session->draft->preview->generation << GENERATION_SHIFT : 0;
}

guint64 session_problems_revision(const struct session *session)
{
    return preview_generation(session) +
           (session_preview(session) ? session->draft->problems.revision : session->problems.revision);
}

guint64 session_forest_revision(const struct session *session)
{
    return preview_generation(session) + session_forest(session)->revision;
}

/* A draft's tree also shows the live namespaces that it deletes. */
guint64 session_outline_revision(const struct session *session)
{
    if (!session_preview(session))
        return outline_pace_revision(&session->pace);
    return preview_generation(session) + forest_outline_revision(session_forest(session)) +
           forest_outline_revision(session->source->forest);
}

guint64 session_members_revision(const struct session *session)
{
    return session_preview(session) ? session_outline_revision(session) : outline_pace_members(&session->pace);
}

guint64 session_revision(const struct session *session)
{
    const struct draft *draft = session->draft;
    return session->revision + session->pace.moves_shown + session->problems.revision + session->source->revision +
           session_forest_revision(session) + (draft ? draft->revision + draft->problems.revision : 0);
}

static void note_answers(void *data)
{
    struct session *session = data;
    session->lookups_revision++;
    session->revision++;
}

static void free_lookups(struct session *session)
{
    g_clear_pointer(&session->lookup_reader, lookup_reader_free);
    g_clear_pointer(&session->lookups, lookups_free);
}

void session_reset_lookups(struct session *session)
{
    free_lookups(session);
    session->lookups = lookups_new();
    lookups_allow_only_reads(session->lookups);
    session->lookup_reader = lookup_reader_new(session->source, session->lookups, note_answers, session);
}

void session_close_draft(struct session *session)
{
    session->revision++;
    g_clear_pointer(&session->draft, draft_free);
}

static void job_free(void *data)
{
    run_free(((struct job *)data)->run);
    g_free(data);
}

static bool read_header_color(const struct source *source, short *color, GError **error)
{
    g_autoptr(settings) configured = settings_load(NULL, error);
    if (!configured)
        return false;
    EACH_PAIR (written, configured->all_colors) {
        short unused = 0;
        if (!theme_parse_color(written->value, &unused, error)) {
            g_prefix_error(error, "%s: ", written->key);
            return false;
        }
    }
    return !source->header_color || theme_parse_color(source->header_color, color, error);
}

struct session *session_open(const struct source_options *options, GError **error)
{
    struct source_options wanted = *options;
    wanted.checks_health = true;
    g_autoptr(source) opened = source_open(&wanted, error);
    short header_color = COLOR_TERMINAL;
    if (!opened || !read_header_color(opened, &header_color, error))
        return NULL;
    struct session *session = g_new0(struct session, 1);
    session->source = g_steal_pointer(&opened);
    session->roots = g_strdupv(options->roots);
    session->header_color = header_color;
    session->activity = activity_new();
    session->flashes = g_hash_table_new_full(g_str_hash, g_str_equal, (GDestroyNotify)interned_unref, g_free);
    session->drift = drift_new();
    session->rehearsed = steps_new();
    session->jobs = g_ptr_array_new_with_free_func(job_free);
    session->journal = session->source->is_cluster ? journal_of_user() : journal_in_memory();
    forest_observe(session->source->forest, observe, session);
    outline_pace_init(&session->pace, session->source->forest);
    return session;
}

void session_free(struct session *session)
{
    if (!session)
        return;
    guint *timers[] = { &session->drift_timer, &session->lag_timer, &session->flash_timer };
    for (size_t i = 0; i < G_N_ELEMENTS(timers); i++)
        g_clear_handle_id(timers[i], g_source_remove);
    forest_unobserve(session->source->forest, session);
    outline_pace_clear(&session->pace);
    free_lookups(session);
    g_ptr_array_unref(session->jobs);
    problem_watch_clear(&session->problems);
    problem_ages_clear(&session->ages);
    draft_free(session->draft);
    g_ptr_array_unref(session->rehearsed);
    drift_free(session->drift);
    activity_free(session->activity);
    g_hash_table_unref(session->flashes);
    g_clear_pointer(&session->history, g_ptr_array_unref);
    journal_release(session->journal);
    g_strfreev(session->roots);
    g_free(session->lag_example);
    source_free(session->source);
    g_free(session);
}
