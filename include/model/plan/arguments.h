/* A change's command line: what a kind of change reads it from, and prints it with. */
#pragma once

#include "model/plan/change.h"

struct arguments {
    char **words;             /* after the command's name */
    const struct pair *flags; /* by long name, in the order given. A switch is "true" or "false" */
};

const char *argument_value(const struct arguments *arguments, const char *flag);
bool argument_is_set(const struct arguments *arguments, const char *flag);
/* Whether a word is KEY=VALUE or KEY-. */
bool word_is_edit(const char *word);
bool edits_read(struct pair **edits, char **words, bool may_remove, GError **error);
/* Reads --label and --annotation. */
bool arguments_read_edits(const struct arguments *arguments, struct change *change, bool may_remove, GError **error);
/* Reads --parent or --root. */
bool arguments_read_parent(const struct arguments *arguments, struct change *change, bool needs_parent, GError **error);
/* Sets `is_first` if the word is the first of the two choices. */
bool choice_read(bool *is_first, const char *word, const char *first, const char *second, GError **error);

struct change_flag {
    const char *name;       /* NULL ends a list */
    const char *value_name; /* NULL for a switch */
    const char *help;
};

/* clang-format off */
#define PARENT_FLAGS { "parent", "NAMESPACE", "The parent namespace" }, { "root", NULL, "No parent: make it a root" }
#define EDIT_FLAGS { "label", "K=V", "Also set a managed label; repeatable" }, { "annotation", "K=V", "Also set a managed annotation; repeatable" }
/* clang-format on */

/* What a command takes after its name. */
struct syntax {
    const char *name; /* empty for the terminal UI; NULL ends a table */
    const char *arguments;
    const char *summary;
    unsigned flags;                      /* enum flag_set, of client/config/options.h */
    int fewest_words, most_words;        /* -1 for any number */
    int namespace_words;                 /* how many of the first words name existing namespaces; -1 for any number */
    const char *choices;                 /* for the second word, with "|" between; or NULL */
    const struct change_flag *own_flags; /* or NULL */
    const char *examples;                /* command lines after "forester ", one to a line */
};

struct change_command {
    struct syntax syntax;
    /* Checks only the form of the arguments. What HNC would refuse is for the plan to say. */
    struct change *(*parse)(const struct arguments *arguments, GError **error);
};

/* `argv_begin` comes first. It adds the namespaces of `changes`, which may be NULL. */
void argv_begin(struct argv *argv, const char *command, const struct change *changes);
void argv_add_word(struct argv *argv, const char *word);
/* These two add nothing for a NULL value, and for false. */
void argv_add_flag(struct argv *argv, const char *flag, const char *value);
void argv_add_switch(struct argv *argv, const char *flag, bool is_set);
/* Each after `flag`, or as words if that is NULL. */
void argv_add_edits(struct argv *argv, const char *flag, const struct pair *edits);
/* --label and --annotation. */
void argv_add_edit_flags(struct argv *argv, const struct change *change);
void argv_add_parent(struct argv *argv, const struct change *change);

/* A step's command, quoted as for a shell. */
char *step_words(const struct change *step);
/* Likewise with "forester" in front, and with more flags, which may be NULL. */
char *step_command(const struct change *step, GStrv more_flags);
/* Adds a space and the word, quoted if a shell would need that. */
void append_quoted(GString *text, const char *word);
