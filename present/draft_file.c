#include "present/draft_file.h"

#include "client/text/input.h"
#include "client/text/yaml.h"
#include "model/base/json.h"

#include "client/config/command_line.h"
#include "model/base/error.h"

#define DRAFT_VERSION "forester/v1"

enum { BAD_STEPS_NAMED = 20 };

static bool check_header(const char *name, const cJSON *draft, GError **error)
{
    const char *version = json_text(draft, "apiVersion");
    if (!same(json_text(draft, "kind"), "Draft") || !version || !g_str_has_prefix(version, "forester/"))
        return input_fail(error, name, MAX(yaml_line(draft), 1),
                          "this is not a draft: it needs apiVersion: " DRAFT_VERSION
                          ", kind: Draft and a list of steps");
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
                   cJSON_IsObject(entry) ? "; put it in quotes, because it has a colon before a space" : "");
        return NULL;
    }
    return step_from_words(entry->valuestring, error);
}

GPtrArray *draft_read(const char *path, GError **error)
{
    const char *name = same(path, "-") ? "stdin" : path;
    g_autoptr(GString) text = same(path, "-") ? input_read_stream(name, stdin, error) : input_read_file(path, error);
    if (!text)
        return NULL;
    g_autoptr(cJSON) draft = yaml_read_strict(name, text->str, text->len, error);
    if (!draft || !check_header(name, draft, error))
        return NULL;
    g_autoptr(GPtrArray) steps = steps_new();
    g_autoptr(GString) error_lines = g_string_new(NULL);

    guint number = 0;
    guint bad = 0;
    const cJSON *entry;
    cJSON_ArrayForEach (entry, json_get(draft, "steps")) {
        g_autoptr(GError) error_text = NULL;
        number++;
        g_autoptr(change) step = read_step(entry, &error_text);
        steps_add(steps, step, yaml_line(entry));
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

char *draft_text(const GPtrArray *steps)
{
    g_autoptr(cJSON) commands = cJSON_CreateArray();
    EACH_ITEM (const struct step, step, steps) {
        g_autofree char *words = step_words(step->change);
        cJSON_AddItemToArray(commands, cJSON_CreateString(words));
    }
    /* libyaml cannot indent a list below its key, as people and the manual do. */
    g_autofree char *list = yaml_write(commands);
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    GString *text = g_string_new("apiVersion: " DRAFT_VERSION "\nkind: Draft\nsteps:\n");
    for (char **line = lines; *line && line[1]; line++)
        g_string_append_printf(text, "%s%s\n", **line ? "  " : "", *line);
    return g_string_free(text, false);
}
