/* The command line's flags. One table drives parsing, help, completion and the manual. */
#pragma once

#include "client/source/source.h"
#include "model/base/error.h"
#include "model/plan/arguments.h"

/* Which commands take a flag. */
enum flag_set {
    FLAGS_SOURCE = 1 << 0,
    FLAGS_POLICY = 1 << 1,
    FLAGS_GENERAL = 1 << 2,
    FLAGS_CHANGE = 1 << 3,
    FLAGS_OUTPUT = 1 << 4,
    FLAGS_SCREEN = 1 << 5,
    FLAGS_NAMESPACE = 1 << 6,
    FLAGS_APPLY = 1 << 7,
    FLAGS_CHECK = 1 << 8,
    FLAGS_DIFF = 1 << 9,
    FLAGS_EXPORT = 1 << 10,
    FLAGS_TREE = 1 << 11,
    FLAGS_ACCESS = 1 << 12,
    FLAGS_DESCRIBE = 1 << 13,
    FLAGS_EVERYWHERE = FLAGS_SOURCE | FLAGS_POLICY | FLAGS_GENERAL,
};

enum flag_kind {
    FLAG_SWITCH,   /* gboolean */
    FLAG_TEXT,     /* char * */
    FLAG_OPTIONAL, /* char *, empty when no value is given after "=" */
    FLAG_LIST,     /* GStrv */
    FLAG_POLICY,   /* GStrv of whole flags */
    FLAG_OWN,      /* of a kind of change, which reads it from own_flags */
};

struct flag {
    const char *name; /* NULL ends the table */
    char letter;
    enum flag_kind kind;
    size_t offset; /* in struct options */
    enum flag_set set;
    const char *value_name;
    const char *help;
};

/* The common ones, then those that the kinds of change declare. */
const struct flag *all_flags(void);
/* Whether the flag is in one of the sets, or is one of the command's own. `syntax` may be NULL. */
bool syntax_takes(const struct syntax *syntax, enum flag_set sets, const struct flag *flag);

struct options {
    struct kube_flags kube;
    struct file_options file;
    GStrv files, policy, bases, label_columns;
    char *request_timeout, *timeout, *output, *dry_run, *theme, *namespace;
    char *expect, *into, *backup, *filter, *selector, *sort_by, *subject;
    char *role, *metrics_file, *sync;
    gboolean demo, read_only, ascii, wall, no_mouse, help, version, yes, force;
    gboolean strict, exit_code, watch, bell, contents;
    gboolean all_namespaces, show_requests;

    struct pair *own_flags; /* as in struct arguments */
    GStrv words;            /* what is not a flag */
    bool first_is_literal;  /* the first word came after "--", so it is no command */
    GPtrArray *given;       /* struct flag */
};

/* Keeps what it has read even when it fails. */
bool options_parse(struct options *options, int count, char **arguments, GError **error);
/* Whether the flags and the number of words are the command's. `also` are flags that it may have besides its own. */
bool options_fit(const struct options *options, const struct syntax *syntax, enum flag_set also, GError **error);
void options_clear(struct options *options);
typedef struct options options;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(options, options_clear)

/* Whether -f or -k takes the place of a cluster. */
bool options_name_files(const struct options *options);
/* Borrows from the options. */
struct source_options options_for_source(const struct options *options);
/* A duration as kubectl takes it, such as 30s, 2m or 45; 0 when `text` is NULL, and -1 when it is no duration. */
int seconds_of(const char *text);
