/* A filter as it is parsed. docs/tasks.md describes the language. */
#pragma once

#include "model/hnc/selector.h"

enum sort_of_row {
    IS_ROOT,
    IS_LEAF,
    IS_FULL,
    IS_SUB,
    IS_EXTERNAL,
    IS_UNMANAGED,
    IS_CASCADE,
    IS_PROBLEM,
    IS_HALTED,
    IS_TERMINATING,
    IS_ANCHOR,
    SORT_COUNT,
};

enum test_kind {
    TEST_LABELS,
    TEST_SUBJECT,
    TEST_SORT,
    TEST_UNDER,
    TEST_AGE,
    TEST_DEPTH,
    TEST_DESCENDANTS,
    TEST_QUOTA,
};

/* What stands between two commas. */
struct test {
    enum test_kind kind;
    char *word;                /* the subject, the ancestor, or what is compared */
    struct selector *selector; /* with a comparison, what it means instead where `word` is a label's key */
    bool sorts[SORT_COUNT];
    bool negated;
    gint64 bound;
    bool if_less, if_equal, if_greater;
};

/* What stands between two spaces. It holds if any of its readings does. */
struct term {
    char *text;
    bool is_name;      /* as part of a name */
    char *key;         /* as KEY=VALUE of a label or an annotation; or NULL */
    GPtrArray *tests;  /* as struct test, all of which must hold; or NULL */
    char *why_no_test; /* to be said if no namespace has the key */
};

/* Adds the terms to an array that frees them with term_free. The error names the term that is not understood. */
bool terms_parse(GPtrArray *terms, const char *text, GError **error);
struct term *term_of_selector(const char *text, GError **error);
void term_free(void *term);
