/* A filter as it is parsed. docs/tasks.md describes the language. */
#pragma once

#include "model/hnc/selector.h"

enum category {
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
    CATEGORY_COUNT,
};

enum test_kind {
    TEST_LABELS,
    TEST_SUBJECT,
    TEST_CATEGORY,
    TEST_UNDER,
    TEST_AGE,
    TEST_DEPTH,
    TEST_DESCENDANTS,
    TEST_QUOTA,
};

/* One condition. Commas separate them. */
struct test {
    enum test_kind kind;
    char *word;                /* the subject, the ancestor, or what is compared */
    struct selector *selector; /* with a comparison, what it means instead where `word` is a label's key */
    bool categories[CATEGORY_COUNT];
    bool negated;
    gint64 bound;
    bool if_less, if_equal, if_greater;
};

/* Spaces separate terms. A term can be read in several ways, and matches if any of them does. */
struct term {
    char *text;
    bool is_status;    /* as part of a status, such as IllegalParent */
    bool is_name;      /* as part of a name */
    char *key;         /* as KEY=VALUE of a label or an annotation; or NULL */
    GPtrArray *tests;  /* as struct test, all of which must pass; or NULL */
    char *why_no_test; /* the error to show if no namespace has the key */
};

/* Adds the terms to an array that frees them with term_free. The error names the term that is not understood. */
bool terms_parse(GPtrArray *terms, const char *text, GError **error);
struct term *term_of_selector(const char *text, GError **error);
void term_free(void *term);
