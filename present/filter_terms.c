#include "present/filter_terms.h"

#include "model/base/duration.h"
#include "model/base/error.h"
#include "model/base/names.h"
#include "model/hnc/access.h"
#include "present/text.h"

#define SPACES " \t\r\n"
#define OPERATORS "=!<>"

enum { TERM_SHOWN = 40 };

static const char *const category_words[CATEGORY_COUNT] = {
    "root", "leaf", "full", "sub", "external", "unmanaged", "cascade", "problem", "halted", "terminating", "anchor",
};

static const struct measure {
    const char *word;
    enum test_kind kind;
    const char *advice;
} measures[] = {
    { "age", TEST_AGE, "compare age using < or > with a duration such as 90m, 12h or 30d" },
    { "depth", TEST_DEPTH, "compare depth with a whole number, as in depth>2" },
    { "descendants", TEST_DESCENDANTS, "compare descendants with a whole number, as in descendants>10" },
    { "quota", TEST_QUOTA, "compare quota with a whole percentage, as in quota>80" },
};

static bool refuse(GError **error, const char *reason)
{
    g_set_error_literal(error, FORESTER_ERROR, ERROR_INPUT, reason);
    return false;
}

static void test_free(void *data)
{
    struct test *test = data;
    g_free(test->word);
    selector_free(test->selector);
    g_free(test);
}

void term_free(void *data)
{
    struct term *term = data;
    g_free(term->text);
    g_free(term->key);
    g_clear_pointer(&term->tests, g_ptr_array_unref);
    g_free(term->why_no_test);
    g_free(term);
}

static struct term *term_new(const char *text, size_t length)
{
    struct term *term = g_new0(struct term, 1);
    term->text = g_strndup(text, length);
    term->tests = g_ptr_array_new_with_free_func(test_free);
    return term;
}

static struct test *add_test(struct term *term)
{
    struct test *test = g_new0(struct test, 1);
    g_ptr_array_add(term->tests, test);
    return test;
}

/* A prefix is enough, so that the tree updates while the user types. */
static bool parse_category(struct test *test, const char *typed, GError **error)
{
    bool is_known = false;
    test->kind = TEST_CATEGORY;
    for (enum category category = 0; category < CATEGORY_COUNT; category++)
        is_known |= test->categories[category] = g_str_has_prefix(category_words[category], typed);
    return is_known || refuse(error, "is: takes root, leaf, full, sub, external, unmanaged, cascade, problem, halted, "
                                     "terminating or anchor");
}

/* Moves past the digits. */
static bool take_number(const char **at, gint64 *number)
{
    size_t length = strspn(*at, "0123456789");
    *number = g_ascii_strtoll(*at, NULL, 10);
    *at += length;
    return length > 0 && length < 10;
}

static bool parse_age(const char *text, gint64 *seconds)
{
    double parsed = duration_seconds(text);
    bool is_valid = parsed >= 0 && parsed <= (double)G_MAXINT32 * 1000;
    *seconds = is_valid ? (gint64)parsed : 0;
    return is_valid;
}

static bool parse_comparison(struct test *test, const struct measure *measure, const char *text, GError **error)
{
    g_autofree char *sign = g_strndup(text, strspn(text, OPERATORS));
    const char *amount = text + strlen(sign) + strspn(text + strlen(sign), SPACES);
    bool is_order = g_strv_contains((const char *[]){ "<", "<=", ">", ">=", NULL }, sign);
    bool is_equation = g_strv_contains((const char *[]){ "=", "==", "!=", NULL }, sign);
    bool is_valid = measure->kind == TEST_AGE ? is_order && parse_age(amount, &test->bound)
                                              : (is_order || is_equation) && take_number(&amount, &test->bound) &&
                                                    (!*amount || (measure->kind == TEST_QUOTA && same(amount, "%")));
    if (is_equation) {
        g_autofree char *whole = g_strconcat(measure->word, text, NULL);
        test->selector = selector_parse_kubernetes(whole, NULL);
    }
    test->word = g_strdup(measure->word);
    test->kind = is_valid ? measure->kind : TEST_LABELS;
    test->if_less = strpbrk(sign, "<!") != NULL;
    test->if_greater = strpbrk(sign, ">!") != NULL;
    test->if_equal = strchr(sign, '=') && *sign != '!';
    return is_valid || test->selector || refuse(error, measure->advice);
}

static bool parse_test(struct test *test, const char *text, GError **error)
{
    const char *plain = *text == '!' ? text + 1 + strspn(text + 1, SPACES) : text;
    test->negated = plain != text;
    if (g_str_has_prefix(plain, "is:"))
        return parse_category(test, plain + strlen("is:"), error);
    if (g_str_has_prefix(plain, "under:")) {
        test->kind = TEST_UNDER;
        test->word = g_strdup(plain + strlen("under:"));
        return *test->word || refuse(error, "under: takes a namespace");
    }
    test->negated = false;
    for (const struct measure *measure = measures; measure < measures + G_N_ELEMENTS(measures); measure++) {
        const char *rest = g_str_has_prefix(text, measure->word) ? text + strlen(measure->word) : "";
        rest += strspn(rest, SPACES);
        if (strspn(rest, OPERATORS))
            return parse_comparison(test, measure, rest, error);
    }
    if (!*text)
        return refuse(error, "a comma needs a condition on each side");
    if (text[strcspn(text, OPERATORS ":")] == ':')
        return refuse(error, "only is and under take a colon");
    test->selector = selector_parse_kubernetes(text, error);
    if (!test->selector && strpbrk(text, "<>"))
        g_prefix_error(error, "it is not about age, depth, descendants or quota, and as a label selector: ");
    return test->selector != NULL;
}

static bool is_one_word(const char *text)
{
    return !strpbrk(text, SPACES OPERATORS ",():");
}

static bool parse_tests(struct term *term, GError **error)
{
    enum test_kind previous = TEST_LABELS;
    for (const char *at = term->text;; at++) {
        const char *start = at;
        for (bool in_set = false; *at && (in_set || *at != ','); at++)
            in_set = *at == '(' || (in_set && *at != ')');
        g_autofree char *text = g_strstrip(g_strndup(start, (size_t)(at - start)));
        /* In "is:root,sub", "sub" would be read as a label key, which is never what was meant. */
        if (*text && is_one_word(text) && (previous == TEST_CATEGORY || previous == TEST_UNDER))
            return refuse(error, "is: and under: take one word each");
        struct test *test = add_test(term);
        if (!parse_test(test, text, error))
            return false;
        previous = test->kind;
        if (!*at)
            return true;
    }
}

static bool could_be_in_name(const char *text)
{
    while (g_ascii_isalnum(*text) || *text == '-')
        text++;
    return !*text;
}

static bool parse_subject(struct test *test, const char *text, GError **error)
{
    *test = (struct test){ .kind = TEST_SUBJECT, .word = g_strdup(text) };
    g_autoptr(pair) named = NULL;
    bool has_kind = g_str_has_prefix(text, "group:") || g_str_has_prefix(text, "user:") ||
                    g_str_has_prefix(text, "serviceaccount:");
    return !has_kind || subjects_add(&named, text) || refuse(error, "@ takes part of a name, or " SUBJECT_FORMS);
}

static bool parse_term(struct term *term, GError **error)
{
    if (*term->text == '@')
        return parse_subject(add_test(term), term->text + 1, error);
    term->is_name = is_one_word(term->text);
    /* No namespace has a capital in its name, so a search for a name never picks up a status by accident. */
    term->is_status = g_ascii_isupper(*term->text) && could_be_in_name(term->text);
    if (could_be_in_name(term->text)) {
        g_clear_pointer(&term->tests, g_ptr_array_unref);
        return true;
    }
    if (term->is_name && key_error(term->text))
        return refuse(error, "it is neither part of a name nor a valid label key");
    /* An annotation's value may be any text, and its key may have capitals anywhere. */
    size_t key_length = strcspn(term->text, "=");
    g_autofree char *lower = g_ascii_strdown(term->text, (gssize)key_length);
    term->key = term->text[key_length] && !key_error(lower) ? g_strndup(term->text, key_length) : NULL;
    g_autoptr(GError) cause = NULL;
    if (parse_tests(term, &cause))
        return true;
    g_clear_pointer(&term->tests, g_ptr_array_unref);
    term->why_no_test = g_strdup(cause->message);
    return term->key || refuse(error, cause->message);
}

static bool begins_set(const char *text)
{
    const char *in = g_str_has_prefix(text, "not") ? text + strlen("not") : text;
    return g_str_has_prefix(in, "in") && in[2 + strspn(in + 2, SPACES)] == '(';
}

/* Whether it ends in a comma or an operator. "KEY=" is complete: it stands for any value. */
static bool awaits_more(const char *word, const char *end)
{
    const char *part = end;
    while (part > word && part[-1] != ',')
        part--;
    const char *sign = part + strcspn(part, OPERATORS SPACES);
    return sign + strspn(sign, OPERATORS) == end && (sign == part || (sign < end && (*sign != '=' || end - sign > 1)));
}

/* A space ends a term, but not where Kubernetes allows one inside a selector. */
static const char *term_end(const char *start)
{
    for (const char *word = start;;) {
        const char *rest = word != start && begins_set(word) ? word + strcspn(word, ")") : word;
        const char *end = rest + strcspn(rest, SPACES);
        const char *next = end + strspn(end, SPACES);
        bool is_joined =
            awaits_more(rest, end) || begins_set(next) || strspn(next, ",=<>") || g_str_has_prefix(next, "!=");
        if (!*next || *start == '@' || !is_joined)
            return end;
        word = next;
    }
}

static void name_in_error(GError **error, const char *text)
{
    g_autofree char *shown = text_abridge(text, TERM_SHOWN);
    g_prefix_error(error, "\"%s\" is not understood: ", shown);
}

bool terms_parse(GPtrArray *terms, const char *text, GError **error)
{
    for (const char *at = text + strspn(text, SPACES); *at; at += strspn(at, SPACES)) {
        /* A subject's name may contain spaces, so one that comes first is the whole filter. */
        const char *end = *text == '@' ? text + strlen(text) : term_end(at);
        struct term *term = term_new(at, (size_t)(end - at));
        g_ptr_array_add(terms, term);
        if (!parse_term(term, error)) {
            name_in_error(error, term->text);
            return false;
        }
        at = end;
    }
    return true;
}

struct term *term_of_selector(const char *text, GError **error)
{
    struct selector *parsed = selector_parse_kubernetes(text, error);
    if (!parsed) {
        name_in_error(error, text);
        return NULL;
    }
    struct term *term = term_new(text, strlen(text));
    add_test(term)->selector = parsed;
    return term;
}
