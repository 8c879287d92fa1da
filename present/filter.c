#include "present/filter.h"

#include "model/base/error.h"
#include "model/forest/hierarchy.h"
#include "model/hnc/access.h"
#include "present/badges.h"
#include "present/filter_terms.h"
#include "present/row_labels.h"
#include "present/text.h"

struct filter {
    GPtrArray *terms;
};

struct search {
    const GArray *rows;
    const struct forest *forest;
    gint64 now;
    struct row_labels *labels;
};

struct filter *filter_parse(const char *terms, const char *selector, GError **error)
{
    g_autoptr(filter) parsed = g_new(struct filter, 1);
    parsed->terms = g_ptr_array_new_with_free_func(term_free);
    struct term *labels = selector ? term_of_selector(selector, error) : NULL;
    if (labels)
        g_ptr_array_add(parsed->terms, labels);
    if ((selector && !labels) || (terms && !terms_parse(parsed->terms, terms, error)))
        return NULL;
    return g_steal_pointer(&parsed);
}

void filter_free(struct filter *self)
{
    if (self)
        g_ptr_array_unref(self->terms);
    g_free(self);
}

bool filter_reads(const struct filter *self, const struct resource *resource)
{
    EACH_ITEM (const struct term, term, self->terms)
        EACH_ITEM (const struct test, test, term->tests)
            if ((resource == &ROLE_BINDINGS && test->kind == TEST_SUBJECT) ||
                (resource == &HIERARCHICAL_QUOTAS && (test->kind == TEST_QUOTA || test->categories[IS_PROBLEM])))
                return true;
    return false;
}

bool filter_is_of_names(const struct filter *self)
{
    EACH_ITEM (const struct term, term, self->terms)
        if (term->tests || term->key || term->is_status)
            return false;
    return true;
}

bool filter_asks_problems(const struct filter *self)
{
    EACH_ITEM (const struct term, term, self->terms) {
        if (term->is_status)
            return true;
        EACH_ITEM (const struct test, test, term->tests)
            if (test->categories[IS_PROBLEM])
                return true;
    }
    return false;
}

bool filter_asks_age(const struct filter *self)
{
    EACH_ITEM (const struct term, term, self->terms)
        EACH_ITEM (const struct test, test, term->tests)
            if (test->kind == TEST_AGE)
                return true;
    return false;
}

static const struct row *row_at(const struct search *search, guint index)
{
    return &g_array_index(search->rows, struct row, index);
}

static const char *label_or_annotation(const struct ns *ns, const char *key)
{
    const char *label = pairs_get(ns->self->meta[META_LABEL], key);
    return label ? label : pairs_get(ns->self->meta[META_ANNOTATION], key);
}

static bool key_is_in_use(const struct search *search, const char *key)
{
    for (guint i = 0; i < search->rows->len; i++)
        if (label_or_annotation(row_at(search, i)->ns, key))
            return true;
    return false;
}

static bool is_in_category(const struct row *row, enum category category)
{
    static const char *const kinds[CATEGORY_COUNT] = {
        [IS_FULL] = "full", [IS_SUB] = "sub", [IS_EXTERNAL] = "external", [IS_UNMANAGED] = "unmanaged"
    };
    if (category == IS_PROBLEM)
        return row->severity != SEVERITY_NONE;
    if (row->anchor || category == IS_ANCHOR)
        return row->anchor && category == IS_ANCHOR;
    switch (category) {
    case IS_ROOT:
        return !row->ns->parent && !row->ns->unmanaged;
    case IS_LEAF:
        return !row->ns->children && !row->ns->unmanaged;
    case IS_CASCADE:
        return row->cascades;
    case IS_HALTED:
        return ns_reason(row->ns, ACTIVITIES_HALTED) != NULL;
    case IS_TERMINATING:
        return row->ns->self->deleting;
    default:
        return same(ns_kind_word(row->ns), kinds[category]);
    }
}

static bool is_in_any_category(const struct row *row, const struct test *test)
{
    for (enum category category = 0; category < CATEGORY_COUNT; category++)
        if (test->categories[category] && is_in_category(row, category))
            return true;
    return false;
}

/* An unknown value fails every comparison. */
static bool compares(const struct test *test, bool is_known, gint64 value)
{
    if (value == test->bound)
        return is_known && test->if_equal;
    return is_known && (value < test->bound ? test->if_less : test->if_greater);
}

/* `above` is what the test said of the row's parent. */
static bool passes(const struct search *search, const struct test *test, const struct row *row, bool above)
{
    const struct ns *ns = row->ns;
    switch (test->kind) {
    case TEST_LABELS:
        search->labels->index = (guint)(row - row_at(search, 0));
        return selector_matches(test->selector, row_labels_lookup, search->labels);
    case TEST_SUBJECT:
        return ns_grants_to(ns, test->word);
    case TEST_CATEGORY:
        return is_in_any_category(row, test);
    case TEST_UNDER:
        if (row->parent < 0)
            above = ns_is_within(ns, forest_node(search->forest, test->word));
        else
            above = above || same(row_at(search, (guint)row->parent)->name, test->word);
        return above && (row->anchor || !same(ns->name, test->word));
    case TEST_AGE:
        return compares(test, ns->self->created != 0, MAX(search->now - ns->self->created, 0));
    case TEST_DEPTH:
        return compares(test, true, row->level);
    case TEST_DESCENDANTS:
        return compares(test, true, row->below);
    case TEST_QUOTA:
        return compares(test, row->quota_percent >= 0, row->quota_percent);
    }
    return false;
}

/* Clears `matched` for the rows that fail. */
static bool apply_test(const struct search *search, struct test test, bool *matched, GError **error)
{
    if (test.kind == TEST_UNDER && !forest_node(search->forest, test.word)) {
        g_set_error(error, FORESTER_ERROR, ERROR_REFUSED, "under: there is no namespace %s%s", test.word,
                    search->forest->partial ? " that you may read" : "");
        return false;
    }
    if (test.kind != TEST_LABELS && test.selector && key_is_in_use(search, test.word))
        test.kind = TEST_LABELS;
    bool takes_anchors = !test.negated && (test.kind == TEST_CATEGORY || test.kind == TEST_UNDER);
    g_autofree bool *passed = g_new0(bool, search->rows->len);
    for (guint i = 0; i < search->rows->len; i++) {
        const struct row *row = row_at(search, i);
        if (matched[i] || test.kind == TEST_UNDER)
            passed[i] = passes(search, &test, row, row->parent >= 0 && passed[row->parent]);
        matched[i] &= passed[i] != test.negated && (takes_anchors || !row->anchor);
    }
    return true;
}

static bool has_pair(const struct row *row, const struct term *term)
{
    const char *wanted = term->text + strlen(term->key) + 1;
    const char *value = row->anchor ? NULL : label_or_annotation(row->ns, term->key);
    return value && (!*wanted || same(value, wanted));
}

static bool shows_status(const struct row *row, const char *text)
{
    struct badge badges[MOST_BADGES];
    for (int i = row_badges(row, badges); i-- > 0;)
        if (strstr(badges[i].text, text))
            return true;
    return false;
}

/* Adds to the scores of the rows that match the term, and makes the others negative. */
static bool apply_term(const struct search *search, const struct term *term, int least_score, int *scores,
                       GError **error)
{
    guint count = search->rows->len;
    if (term->why_no_test && !key_is_in_use(search, term->key)) {
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT,
                    "\"%s\" is not understood: %s. No namespace has an annotation %s either", term->text,
                    term->why_no_test, term->key);
        return false;
    }
    g_autofree bool *matched = g_new0(bool, count);
    for (guint i = 0; term->tests && i < count; i++)
        matched[i] = scores[i] >= 0;
    EACH_ITEM (const struct test, test, term->tests)
        if (!apply_test(search, *test, matched, error))
            return false;
    for (guint i = 0; i < count; i++) {
        const struct row *row = row_at(search, i);
        if (i + NAMES_PREFETCHED < count)
            __builtin_prefetch(row[NAMES_PREFETCHED].name);
        if (scores[i] < 0 || matched[i] || (term->key && has_pair(row, term)) ||
            (term->is_status && shows_status(row, term->text)))
            continue;
        int score = term->is_name ? text_match_score(term->text, row->name) : -1;
        scores[i] = score < least_score ? -1 : MIN(scores[i] + score, G_MAXINT / 2);
    }
    return true;
}

static bool match_all(const struct filter *self, GArray *rows, gint64 now, struct matches *matches, GError **error)
{
    g_auto(row_labels) labels = { .rows = rows };
    struct search search = { rows, g_array_index(rows, struct row, 0).ns->forest, now, &labels };
    g_autofree int *scores = g_new0(int, rows->len);
    bool understood = true;
    EACH_ITEM (const struct term, term, self->terms)
        understood = understood && apply_term(&search, term, matches->scattered ? 0 : UNBROKEN_MATCH, scores, error);
    int best_score = -1;
    for (guint i = 0; i < rows->len; i++) {
        struct row *row = &g_array_index(rows, struct row, i);
        row->matches = understood && scores[i] >= 0;
        matches->count += row->matches;
        if (row->matches && scores[i] + !row->anchor > best_score) {
            best_score = scores[i] + !row->anchor;
            matches->best = (int)i;
        }
    }
    return understood;
}

/* Scattered letters match only when nothing else does, since all matches can be marked and changed at once. */
bool filter_match(const struct filter *self, GArray *rows, gint64 now, struct matches *matches, GError **error)
{
    *matches = (struct matches){ .best = -1 };
    if (!rows->len)
        return true;
    matches->lacks_ages = filter_asks_age(self);
    for (guint i = 0; matches->lacks_ages && i < rows->len; i++)
        matches->lacks_ages = !g_array_index(rows, struct row, i).ns->self->created;
    if (!match_all(self, rows, now, matches, error))
        return false;
    EACH_ITEM (const struct term, term, self->terms)
        matches->scattered |= term->is_name && !matches->count;
    return !matches->scattered || match_all(self, rows, now, matches, error);
}
