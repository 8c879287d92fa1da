#include "client/auth/credentials.h"

#include "client/auth/child.h"
#include "client/auth/exec_plugin.h"
#include "client/auth/oidc.h"
#include "model/base/error.h"
#include "model/base/matching.h"

enum {
    FILES_FRESH_S = 60,
    /* A credential that arrives expired, as under a wrong clock, is used this long rather than fetched per request. */
    EXPIRED_USE_S = 10,
};

/* A delay that doubles each time. */
struct backoff {
    int first_s, longest_s, last_s;
    gint64 until;
};

struct credentials {
    const struct connection *connection;
    const struct exec_config *exec; /* or NULL */
    struct plugin_terminal terminal;
    void (*reconciled)(void *data);
    void *data;

    struct credential current;
    unsigned generation;
    gint64 expiry; /* by the wall clock, which goes on during sleep */
    bool rejected;
    bool renewing; /* an OIDC id-token */

    struct child *plugin;
    bool has_run, has_terminal;
    char *last_words; /* on the plugin's stderr */
    GError *failure;  /* of the last run */
    struct backoff after_failure, after_rejection, after_prompt;
};

static void backoff_take(struct backoff *backoff)
{
    backoff->last_s = CLAMP(backoff->last_s * 2, backoff->first_s, backoff->longest_s);
    backoff->until = g_get_monotonic_time() + (gint64)backoff->last_s * G_USEC_PER_SEC;
}

static bool backoff_holds(const struct backoff *backoff)
{
    return g_get_monotonic_time() < backoff->until;
}

static gint64 from_now(int seconds)
{
    return g_get_real_time() + (gint64)seconds * G_USEC_PER_SEC;
}

/* Takes the contents of `fresh`. */
static void adopt(struct credentials *credentials, struct credential *fresh, gint64 expiry)
{
    const struct credential *old = &credentials->current;
    if (!same(fresh->authorization, old->authorization) || !same(fresh->certificate, old->certificate) ||
        !same(fresh->key, old->key))
        credentials->generation++;
    credential_clear(&credentials->current);
    credentials->current = *fresh;
    credentials->expiry = expiry;
    credentials->rejected = false;
}

static void read_files_again(struct credentials *credentials)
{
    struct credential fresh = { 0 };
    credential_copy(&fresh, &credentials->current);
    login_read_again(credentials->connection->login, &fresh);
    adopt(credentials, &fresh, from_now(FILES_FRESH_S));
}

static bool borrow_terminal(struct credentials *credentials)
{
    const struct plugin_terminal *terminal = &credentials->terminal;
    credentials->has_terminal = credentials->exec->interactivity != INTERACTIVE_NEVER && terminal->lend &&
                                !backoff_holds(&credentials->after_prompt) && terminal->lend(terminal->data);
    return credentials->has_terminal;
}

static void return_terminal(struct credentials *credentials)
{
    if (credentials->has_terminal && credentials->terminal.take_back)
        credentials->terminal.take_back(credentials->terminal.data);
    credentials->has_terminal = false;
}

static void fail(struct credentials *credentials, const char *problem, const char *detail)
{
    g_clear_error(&credentials->failure);
    credentials->failure = g_error_new(FORESTER_ERROR, ERROR_CREDENTIAL, "the credential plugin %s %s%s%s",
                                       credentials->exec->argv[0], problem, detail ? ": " : "", detail ? detail : "");
    backoff_take(&credentials->after_failure);
    if (credentials->has_terminal)
        backoff_take(&credentials->after_prompt);
}

static void accept_output(struct credentials *credentials, const GString *output)
{
    g_autoptr(GError) error = NULL;
    struct credential fresh = { 0 };
    gint64 expiry;
    if (!exec_plugin_read(credentials->exec, output, &fresh, &expiry, &error)) {
        fail(credentials, error->message, NULL);
        return;
    }
    if (credentials->rejected)
        backoff_take(&credentials->after_rejection);
    credentials->after_failure.last_s = credentials->after_prompt.last_s = 0;
    g_clear_error(&credentials->failure);
    adopt(credentials, &fresh, expiry > from_now(1) ? expiry : from_now(EXPIRED_USE_S));
}

static void on_line(const char *line, void *data)
{
    struct credentials *credentials = data;
    /* The reason is often followed by the plugin's usage text. */
    if (!credentials->last_words || !contains_ignoring_case(credentials->last_words, "error") ||
        contains_ignoring_case(line, "error")) {
        g_free(credentials->last_words);
        credentials->last_words = g_utf8_make_valid(line, -1);
    }
    if (credentials->terminal.show)
        credentials->terminal.show(line, credentials->terminal.data);
}

static void start_plugin(struct credentials *credentials);

static void on_done(const GString *output, const char *failure, void *data)
{
    struct credentials *credentials = data;
    credentials->plugin = NULL;
    if (failure && !credentials->has_terminal && borrow_terminal(credentials))
        start_plugin(credentials);
    else if (failure)
        fail(credentials, failure, credentials->last_words ? credentials->last_words : "run it by hand to see why");
    else
        accept_output(credentials, output);
    if (credentials->plugin)
        return;
    return_terminal(credentials);
    credentials->reconciled(credentials->data);
}

static void start_plugin(struct credentials *credentials)
{
    const struct exec_config *exec = credentials->exec;
    bool interactive = credentials->has_terminal;
    enum child_access otherwise = credentials->terminal.take_back ? CHILD_DETACHED : CHILD_NO_INPUT;
    g_auto(GStrv) environment =
        exec_plugin_environment(credentials->connection->login->exec, credentials->connection, interactive);
    g_autoptr(GError) error = NULL;
    struct child_order order = {
        .argv = exec->argv,
        .environment = environment,
        .access = interactive ? CHILD_TERMINAL : otherwise,
        .timeout_ms = interactive ? 0 : exec->wait_ms,
        .line = on_line,
        .done = on_done,
        .data = credentials,
    };
    g_clear_pointer(&credentials->last_words, g_free);
    credentials->has_run = true;
    credentials->plugin = child_start(&order, &error);
    if (g_error_matches(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
        fail(credentials, "was not found", exec->install_hint ? exec->install_hint : "install it, or add it to PATH");
    else if (error)
        fail(credentials, "could not be started", error->message);
}

/* A refresh seldom needs a person, so it is first tried without the terminal. */
static void run_plugin(struct credentials *credentials)
{
    bool always = credentials->exec->interactivity == INTERACTIVE_ALWAYS;
    if (always && backoff_holds(&credentials->after_prompt) && credentials->failure)
        return;
    if (always || !credentials->has_run)
        borrow_terminal(credentials);
    if (always && !credentials->has_terminal)
        fail(credentials, "needs a terminal (its interactiveMode is Always), and there is none", NULL);
    else
        start_plugin(credentials);
    if (!credentials->plugin)
        return_terminal(credentials);
}

static gint64 when_to_look_again(const struct credentials *credentials)
{
    const struct login *login = credentials->connection->login;
    if (login->exec)
        return 0;
    bool renews = login->oidc && oidc_can_renew(login->oidc);
    return MIN(from_now(FILES_FRESH_S), renews ? oidc_renewal_time(login->oidc) : G_MAXINT64);
}

/* kubectl may have renewed an id-token meanwhile, and used up the refresh token with it, so the file comes first. */
static const struct credential *read_or_renew(struct credentials *credentials, bool rejected, GError **error)
{
    const struct oidc *oidc = credentials->connection->login->oidc;
    unsigned generation = credentials->generation;
    read_files_again(credentials);
    credentials->expiry = when_to_look_again(credentials);
    rejected &= generation == credentials->generation;
    if (!oidc || !oidc_can_renew(oidc) || (!rejected && g_get_real_time() < credentials->expiry))
        return &credentials->current;
    credentials->rejected = rejected;
    credentials->renewing = !backoff_holds(&credentials->after_failure);
    if (!credentials->renewing)
        g_propagate_error(error, g_error_copy(credentials->failure));
    return NULL;
}

bool credentials_await_renewal(const struct credentials *credentials)
{
    return credentials->renewing;
}

void credentials_renewed(struct credentials *credentials, const cJSON *answer, const GError *failure)
{
    struct oidc *oidc = credentials->connection->login->oidc;
    credentials->renewing = false;
    g_clear_error(&credentials->failure);
    if (failure) {
        credentials->failure =
            g_error_new(FORESTER_ERROR, ERROR_CREDENTIAL, "cannot renew the OIDC id-token of user %s: %s",
                        credentials->connection->user, failure->message);
        backoff_take(&credentials->after_failure);
        return;
    }
    g_autofree char *warning =
        oidc_take_tokens(oidc, json_text(answer, "id_token"), json_text(answer, "refresh_token"));
    if (warning && credentials->terminal.show)
        credentials->terminal.show(warning, credentials->terminal.data);
    if (credentials->rejected)
        backoff_take(&credentials->after_rejection);
    credentials->after_failure.last_s = 0;
    read_files_again(credentials);
    credentials->expiry = MAX(when_to_look_again(credentials), from_now(EXPIRED_USE_S));
}

const struct credential *credentials_get(struct credentials *credentials, GError **error)
{
    if (credentials->plugin || credentials->renewing)
        return NULL;
    /* Until the plugin may run again, the rejected credential is retried, since the server may have been at fault. */
    bool rejected = credentials->rejected && !backoff_holds(&credentials->after_rejection);
    bool expired = g_get_real_time() >= credentials->expiry;
    if (!rejected && !expired)
        return &credentials->current;
    if (!credentials->exec)
        return read_or_renew(credentials, rejected, error);
    if (!backoff_holds(&credentials->after_failure))
        run_plugin(credentials);
    if (!credentials->plugin)
        g_propagate_error(error, g_error_copy(credentials->failure));
    return NULL;
}

unsigned credentials_generation(const struct credentials *credentials)
{
    return credentials->generation;
}

void credentials_report(struct credentials *credentials, unsigned generation, bool accepted)
{
    if (generation != credentials->generation)
        return;
    if (accepted)
        credentials->after_rejection.last_s = 0;
    else
        credentials->rejected = true;
}

bool credentials_plugin_runs(const struct credentials *credentials)
{
    return credentials->plugin != NULL;
}

struct credentials *credentials_new(const struct connection *connection, struct plugin_terminal terminal,
                                    void (*reconciled)(void *data), void *data)
{
    struct credentials *credentials = g_new(struct credentials, 1);
    *credentials = (struct credentials){
        .connection = connection,
        .exec = connection->login->exec,
        .terminal = terminal,
        .reconciled = reconciled,
        .data = data,
        /* Short, so that work resumes soon after the network's return. */
        .after_failure = { .first_s = 1, .longest_s = 3 },
        .after_rejection = { .first_s = 1, .longest_s = 30 },
        /* Long, so that a prompt that was refused does not keep taking the screen. */
        .after_prompt = { .first_s = 15, .longest_s = 300 },
    };
    credentials->expiry = when_to_look_again(credentials);
    credential_copy(&credentials->current, &connection->login->given);
    return credentials;
}

void credentials_free(struct credentials *credentials)
{
    child_stop(credentials->plugin);
    return_terminal(credentials);
    credential_clear(&credentials->current);
    g_clear_error(&credentials->failure);
    g_free(credentials->last_words);
    g_free(credentials);
}
