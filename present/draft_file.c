#include "present/draft_file.h"

#include "client/apply/progress.h"
#include "client/text/input.h"
#include "client/text/yaml.h"
#include "model/base/json.h"
#include "present/change_commands.h"
#include "present/spelling.h"

#define DRAFT_VERSION "forester/v1"

enum { BAD_STEPS_NAMED = 20 };

static const struct change_command *find_command(const char *name, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const struct change_command *command = change_commands; command->syntax.name; command++) {
        if (same(command->syntax.name, name))
            return command;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", command->syntax.name);
    }
    usage_fail(error, "\"%s\" is no change; a step starts with one of %s", name ? name : "", known->str);
    return NULL;
}

static bool has_only_step_flags(const struct options *options, GError **error)
{
    EACH_ITEM (const struct flag, flag, options->given)
        if (flag->set & (FLAGS_EVERYWHERE | FLAGS_CHANGE | FLAGS_OUTPUT))
            return usage_fail(error, "a step cannot carry --%s; give it to apply instead", flag->name);
    return true;
}

struct change *step_from_words(const char *text, GError **error)
{
    g_autofree char *line = g_strconcat(g_str_has_prefix(text, "forester ") ? "" : "forester ", text, NULL);
    g_auto(GStrv) words = NULL;
    int count = 0;
    if (!g_shell_parse_argv(line, &count, &words, NULL)) {
        usage_fail(error, "a quote is not closed, or a backslash ends the step");
        return NULL;
    }
    g_auto(options) parsed = { 0 };
    if (!options_parse(&parsed, count, words, error) || !has_only_step_flags(&parsed, error))
        return NULL;
    const struct change_command *command = find_command(parsed.words[0], error);
    return command && options_fit(&parsed, &command->syntax, 0, error)
               ? command->build(&parsed, parsed.words + 1, error)
               : NULL;
}

static bool check_header(const char *name, const cJSON *draft, GError **error)
{
    const char *version = json_text(draft, "apiVersion");
    if (!same(json_text(draft, "kind"), "Draft") || !version || !g_str_has_prefix(version, "forester/"))
        return input_fail(error, name, MAX(yaml_line(draft), 1),
                          "this is no draft: it needs apiVersion: " DRAFT_VERSION ", kind: Draft and a list of steps");
    if (!same(version, DRAFT_VERSION))
        return input_fail(error, name, yaml_line(json_get(draft, "apiVersion")),
                          "this draft's format, %s, needs a newer forester; this one reads " DRAFT_VERSION, version);
    const cJSON *member;
    cJSON_ArrayForEach (member, draft)
        if (!g_strv_contains((const char *[]){ "apiVersion", "kind", "metadata", "steps", NULL }, member->string))
            return input_fail(error, name, yaml_line(member),
                              "unknown key \"%s\"; a draft has apiVersion, kind and steps", member->string);
    const cJSON *steps = json_get(draft, "steps");
    int line = yaml_line(steps ? steps : draft);
    if (!cJSON_IsArray(steps) || !cJSON_GetArraySize(steps))
        return input_fail(error, name, line, "steps must list at least one command, each after a dash");
    return cJSON_GetArraySize(steps) <= MOST_DRAFT_STEPS ||
           input_fail(error, name, line, "the draft has %d steps, over the limit of %d; split it",
                      cJSON_GetArraySize(steps), MOST_DRAFT_STEPS);
}

static struct change *read_step(const cJSON *entry, GError **error)
{
    if (!cJSON_IsString(entry)) {
        usage_fail(error, "a step is the words of one command%s",
                   cJSON_IsObject(entry) ? "; put it in quotes, as it has a colon before a space" : "");
        return NULL;
    }
    struct change *step = step_from_words(entry->valuestring, error);
    for (struct change *part = step; part; part = part->next)
        part->line = yaml_line(entry);
    return step;
}

struct change *draft_read(const char *path, GError **error)
{
    const char *name = same(path, "-") ? "stdin" : path;
    g_autoptr(GString) text = same(path, "-") ? input_read_stream(name, stdin, error) : input_read_file(path, error);
    if (!text)
        return NULL;
    g_autoptr(cJSON) draft =
        (input_starts_as_json(text->str, text->len) ? yaml_read : yaml_read_strict)(name, text->str, text->len, error);
    if (!draft || !check_header(name, draft, error))
        return NULL;
    g_autoptr(change) steps = NULL;
    g_autoptr(GString) error_lines = g_string_new(NULL);
    struct change **end = &steps;
    guint number = 0;
    guint bad = 0;
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(draft, "steps")) {
        g_autoptr(GError) error_text = NULL;
        number++;
        for (*end = read_step(entry, &error_text); *end;)
            end = &(*end)->next;
        if (error_text && bad++ < BAD_STEPS_NAMED)
            g_string_append_printf(error_lines, "%s%s:%d: step %u: %s", error_lines->len ? "\n" : "", name,
                                   MAX(yaml_line(entry), 1), number, error_text->message);
    }
    if (bad > BAD_STEPS_NAMED)
        g_string_append_printf(error_lines, "\n… and %u more", bad - BAD_STEPS_NAMED);
    if (!bad)
        return g_steal_pointer(&steps);
    usage_fail(error, "%s", error_lines->str);
    return NULL;
}

char *draft_text(const struct change *steps)
{
    g_autoptr(cJSON) draft = cJSON_CreateObject();
    json_add_text(draft, "apiVersion", DRAFT_VERSION);
    json_add_text(draft, "kind", "Draft");
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(g_free);
    for (const struct change *part = steps; part; part = part->next)
        if (!part->joins_previous)
            g_ptr_array_add(commands, step_words(part));
    json_add_names(draft, "steps", commands);
    return yaml_write(draft);
}

char *draft_progress_path(const struct change *steps, const struct source *source)
{
    g_autofree char *text = source->is_cluster ? draft_text(steps) : NULL;
    /* A context's name says little: many are called "default". This namespace's UID is the cluster's own. */
    const struct ns *system = forest_namespace(source->forest, "kube-system");
    return text ? progress_path(system && system->self->uid ? system->self->uid : source->name, text) : NULL;
}
