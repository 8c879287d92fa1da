#include "client/auth/credentials.h"

#include "assert_holds.h"
#include "client/auth/exec_plugin.h"
#include "scripted_server.h"

#include <signal.h>
#include <unistd.h>

/* Parts of a plugin's shell script. Each run gives another token. */
#define ANSWER(status) "echo '{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"status\": {" status "}}'"
#define TOKEN "\"token\": \"'$$'\""
#define NEEDS_TERMINAL "echo \"$KUBERNETES_EXEC_INFO\" | grep -q '\"interactive\":true' || exit 1; "

static struct connection *target;
static struct credentials *credentials;
static struct seen {
    bool has_terminal, lent;
    int loans, reconciled;
    char line[256];
} seen;

static bool lend(void *data)
{
    (void)data;
    assert_false(seen.lent);
    seen.loans += seen.has_terminal;
    return seen.lent = seen.has_terminal;
}

static void take_back(void *data)
{
    (void)data;
    assert_true(seen.lent);
    seen.lent = false;
}

static void show(const char *line, void *data)
{
    (void)data;
    g_strlcpy(seen.line, line, sizeof seen.line);
}

static void on_settled(void *data)
{
    (void)data;
    seen.reconciled++;
}

static int tear_down(void **state)
{
    (void)state;
    g_clear_pointer(&credentials, credentials_free);
    g_clear_pointer(&target, connection_free);
    return 0;
}

static void use_plugin(enum interactivity interactivity, const char *script)
{
    tear_down(NULL);
    seen = (struct seen){ .has_terminal = true };
    g_autoptr(kubeconfig) empty = kubeconfig_new();
    g_autoptr(cJSON) exec = cJSON_Parse("{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"command\": \"sh\","
                                        "\"interactiveMode\": \"Never\", \"installHint\": \"ask the platform team\"}");
    cJSON_AddItemToObject(exec, "args", cJSON_CreateStringArray((const char *[]){ "-c", script }, 2));
    target = connection_resolve(empty, &(struct kube_flags){ .server = "https://localhost" }, NULL);
    target->login->exec = exec_config_new(exec, NULL, NULL);
    target->login->exec->interactivity = interactivity;
    struct plugin_terminal terminal = { .lend = lend, .take_back = take_back, .show = show };
    credentials = credentials_new(target, terminal, on_settled, NULL);
}

/* The Authorization header or the error, once there is one. Valid until the next call. */
static const char *obtain(void)
{
    static char text[512];
    g_autoptr(GError) error = NULL;
    const struct credential *credential = NULL;
    RUN_UNTIL((credential = credentials_get(credentials, &error)) || error);
    g_strlcpy(text, credential ? credential->authorization : error->message, sizeof text);
    assert_false(seen.lent);
    return text;
}

static void reject(void)
{
    credentials_report(credentials, credentials_generation(credentials), false);
}

static void a_token_is_kept_until_it_is_rejected(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_NEVER, ANSWER(TOKEN));
    g_autofree char *first = g_strdup(obtain());
    unsigned first_generation = credentials_generation(credentials);
    assert_holds(first, "Bearer ");
    assert_string_equal(obtain(), first);
    reject();
    assert_string_not_equal(obtain(), first);

    credentials_report(credentials, first_generation, false); /* a straggler that used the old token */
    obtain();
    assert_int_equal(seen.reconciled, 2);
    assert_int_equal(seen.loans, 0);
}

/* However often it is asked for, a fourth run comes only after pauses of 1 s and 2 s. */
static void assert_backs_off(void)
{
    gint64 start = g_get_monotonic_time();
    for (int tries = 0; tries < 6000 && seen.reconciled < 4; tries++) {
        obtain();
        reject();
        g_usleep(10000);
    }
    assert_int_equal(seen.reconciled, 4);
    assert_true(g_get_monotonic_time() - start >= 3 * G_TIME_SPAN_SECOND);
}

static void a_plugin_whose_tokens_are_all_rejected_runs_ever_less_often(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_NEVER, ANSWER(TOKEN));
    assert_backs_off();
}

static void a_failing_plugin_runs_ever_less_often_and_takes_the_terminal_once(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_IF_AVAILABLE, "exit 1");
    assert_backs_off();
    assert_int_equal(seen.loans, 1);
}

static void a_token_that_comes_expired_is_used(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_NEVER, ANSWER(TOKEN ", \"expirationTimestamp\": \"2001-01-01T01:00:00.5+01:00\""));
    assert_holds(obtain(), "Bearer ");
    assert_int_equal(seen.reconciled, 1);
}

static void a_token_is_replaced_once_it_has_expired(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_NEVER, ANSWER(TOKEN ", \"expirationTimestamp\": \"'$(date -d '2 sec' -Ins | tr , .)'\""));
    gint64 start = g_get_real_time();
    g_autofree char *first = g_strdup(obtain());
    for (int tries = 0; tries < 6000 && same(obtain(), first); tries++)
        g_usleep(10000);
    assert_holds(obtain(), "Bearer ");
    assert_int_equal(seen.reconciled, 2);
    assert_true(g_get_real_time() - start >= 2 * G_TIME_SPAN_SECOND);
}

static void a_refresh_takes_the_terminal_only_if_it_must(void **state)
{
    (void)state;
    static const struct {
        enum interactivity interactivity;
        const char *script;
        int loans;
    } cases[] = {
        { INTERACTIVE_IF_AVAILABLE, ANSWER(TOKEN), 1 },
        { INTERACTIVE_IF_AVAILABLE, NEEDS_TERMINAL ANSWER(TOKEN), 2 },
        { INTERACTIVE_ALWAYS, ANSWER(TOKEN), 2 },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        use_plugin(cases[i].interactivity, cases[i].script);
        assert_holds(obtain(), "Bearer ");
        assert_int_equal(seen.loans, 1);
        reject();
        assert_holds(obtain(), "Bearer ");
        assert_int_equal(seen.loans, cases[i].loans);
    }
}

static void without_a_terminal_only_always_fails(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_IF_AVAILABLE, ANSWER(TOKEN));
    seen.has_terminal = false;
    assert_holds(obtain(), "Bearer ");
    use_plugin(INTERACTIVE_ALWAYS, ANSWER(TOKEN));
    seen.has_terminal = false;
    assert_holds(obtain(), "needs a terminal");
}

static void bad_answers_are_named_without_being_quoted(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        { "echo hush", "did not print an ExecCredential" },
        { "echo '{\"token\": \"hush'", "did not print an ExecCredential" },
        { "echo '{\"apiVersion\": \"v1\", \"status\": {\"token\": \"hush\"}}'", "differs from exec.apiVersion" },
        { ANSWER(""), "neither a token nor" },
        { ANSWER("\"clientKeyData\": \"hush\""), "only one of" },
        { ANSWER("\"token\": \"hush\\u001bx\""), "control character" },
        { ANSWER("\"token\": \"hush\", \"expirationTimestamp\": \"soon\""), "RFC 3339" },
        { "echo hush; printf 'one\\nlog in first' >&2; exit 3", "sh exited with status 3: log in first" },
        { "kill -TERM $$", "ended by a signal" },
        { "yes hush", "printed more than 1 MiB" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        use_plugin(INTERACTIVE_NEVER, cases[i][0]);
        const char *message = obtain();
        assert_holds(message, cases[i][1]);
        assert_null(strstr(message, "hush"));
    }
}

static void a_missing_plugin_shows_its_hint(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_ALWAYS, "");
    g_free(target->login->exec->argv[0]);
    target->login->exec->argv[0] = g_strdup("no-such-plugin");
    assert_string_equal(obtain(), "the credential plugin no-such-plugin was not found: ask the platform team");
}

static void a_plugin_that_hangs_is_given_up(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_NEVER, "sleep 600");
    target->login->exec->wait_ms = 100;
    assert_holds(obtain(), "did not finish within 0.1 s");
}

static void a_program_left_behind_does_not_hold_up_the_answer(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_NEVER, "sleep 600 & echo $! >&2; " ANSWER(TOKEN));
    assert_holds(obtain(), "Bearer ");
    pid_t left = (pid_t)g_ascii_strtoll(seen.line, NULL, 10);
    assert_true(left > 1);
    assert_int_equal(kill(left, SIGKILL), 0);
}

static void freeing_ends_the_plugin(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_NEVER, "echo $$ >&2; sleep 600");
    assert_null(credentials_get(credentials, NULL));
    RUN_UNTIL(*seen.line);
    pid_t plugin = (pid_t)g_ascii_strtoll(seen.line, NULL, 10);
    assert_int_equal(getsid(plugin), plugin); /* so it cannot open our terminal */
    g_clear_pointer(&credentials, credentials_free);
    assert_int_equal(getsid(plugin), -1);
    assert_int_equal(seen.reconciled, 0);
}

static void freeing_takes_the_terminal_back(void **state)
{
    (void)state;
    use_plugin(INTERACTIVE_ALWAYS, "exec sleep 600");
    assert_null(credentials_get(credentials, NULL));
    assert_true(seen.lent);
    g_clear_pointer(&credentials, credentials_free);
    assert_false(seen.lent);
}

#define TEST(name) cmocka_unit_test_teardown(name, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_token_is_kept_until_it_is_rejected),
        TEST(a_plugin_whose_tokens_are_all_rejected_runs_ever_less_often),
        TEST(a_failing_plugin_runs_ever_less_often_and_takes_the_terminal_once),
        TEST(a_token_that_comes_expired_is_used),
        TEST(a_token_is_replaced_once_it_has_expired),
        TEST(a_refresh_takes_the_terminal_only_if_it_must),
        TEST(without_a_terminal_only_always_fails),
        TEST(bad_answers_are_named_without_being_quoted),
        TEST(a_missing_plugin_shows_its_hint),
        TEST(a_plugin_that_hangs_is_given_up),
        TEST(a_program_left_behind_does_not_hold_up_the_answer),
        TEST(freeing_ends_the_plugin),
        TEST(freeing_takes_the_terminal_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
