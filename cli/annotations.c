#include "cli/annotations.h"

#include "model/base/json.h"
#include "present/text.h"

#include <stdio.h>

/* Both formats want a path from the root of the checkout, which is where a CI job runs. NULL if there is no file. */
static char *checkout_path(const struct diagnostic *diagnostic)
{
    if (!diagnostic->file || !g_file_test(diagnostic->file, G_FILE_TEST_EXISTS))
        return NULL;
    g_autofree char *here = g_get_current_dir();
    g_autofree char *path = g_canonicalize_filename(diagnostic->file, here);
    bool below = g_str_has_prefix(path, here) && path[strlen(here)] == '/';
    return g_strdup(below ? path + strlen(here) + 1 : path);
}

static char *full_message(const struct diagnostic *diagnostic, bool is_placed)
{
    g_autofree char *place = is_placed ? g_strdup("") : diagnostic_place(diagnostic);
    return g_strconcat(place, *place ? ": " : "", diagnostic->namespace, *diagnostic->namespace ? ": " : "",
                       diagnostic->message, diagnostic_fix_text(diagnostic) ? ". Fix: " : NULL,
                       diagnostic_fix_text(diagnostic), NULL);
}

/* Cleaning leaves no line break, with which text could start a workflow command of its own. */
static void print_escaped(const char *text, const char *special)
{
    g_autofree char *clean = text_clean(text);
    for (const char *at = clean; *at; at++) {
        if (strchr(special, *at))
            printf("%%%02X", (unsigned)*at);
        else
            putchar(*at);
    }
}

void print_github_annotations(const GPtrArray *diagnostics)
{
    EACH_ITEM (const struct diagnostic, diagnostic, diagnostics) {
        g_autofree char *path = checkout_path(diagnostic);
        g_autofree char *message = full_message(diagnostic, path != NULL);
        printf("::%s ", diagnostic->code->level == LEVEL_NOTE ? "notice" : level_name(diagnostic->code->level));
        if (path) {
            fputs("file=", stdout);
            print_escaped(path, "%:,");
            printf(",line=%d,", MAX(diagnostic->line, 1));
        }
        fputs("title=", stdout);
        print_escaped(diagnostic->code->name, "%:,");
        fputs("::", stdout);
        print_escaped(message, "%");
        putchar('\n');
    }
}

/* GitHub rejects the whole upload if one result has no file, so the checkout itself stands in for a missing one. */
static void add_location(cJSON *result, const struct diagnostic *diagnostic, const char *path)
{
    cJSON *location = json_append_object(cJSON_AddArrayToObject(result, "locations"));
    g_autofree char *escaped = g_uri_escape_string(path ? path : ".", "/", false);
    g_autofree char *uri = g_strconcat(g_path_is_absolute(escaped) ? "file://" : "", escaped, NULL);
    cJSON *physical = json_section(location, "physicalLocation");
    json_add_text(json_section(physical, "artifactLocation"), "uri", uri);
    cJSON_AddNumberToObject(json_section(physical, "region"), "startLine", path ? MAX(diagnostic->line, 1) : 1);
    if (*diagnostic->namespace) {
        cJSON *logical = json_append_object(cJSON_AddArrayToObject(location, "logicalLocations"));
        json_add_text(logical, "name", diagnostic->namespace);
        json_add_text(logical, "kind", "namespace");
    }
}

cJSON *sarif_log(const GPtrArray *diagnostics)
{
    cJSON *log = cJSON_CreateObject();
    json_add_text(log, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_add_text(log, "version", "2.1.0");
    cJSON *run = json_append_object(cJSON_AddArrayToObject(log, "runs"));
    cJSON *driver = json_section(json_section(run, "tool"), "driver");
    json_add_text(driver, "name", "forester");
    json_add_text(driver, "version", VERSION);
    cJSON *rules = cJSON_AddArrayToObject(driver, "rules");
    cJSON *results = cJSON_AddArrayToObject(run, "results");
    g_autoptr(GHashTable) codes = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_ITEM (const struct diagnostic, diagnostic, diagnostics) {
        g_autofree char *path = checkout_path(diagnostic);
        g_autofree char *message = full_message(diagnostic, path != NULL);
        if (g_hash_table_add(codes, (char *)diagnostic->code->name))
            json_add_text(json_append_object(rules), "id", diagnostic->code->name);
        cJSON *result = json_append_object(results);
        json_add_text(result, "ruleId", diagnostic->code->name);
        json_add_text(result, "level", level_name(diagnostic->code->level));
        json_add_text(json_section(result, "message"), "text", message);
        add_location(result, diagnostic, path);
    }
    return log;
}

cJSON *diagnostic_json(const struct diagnostic *diagnostic)
{
    cJSON *item = cJSON_CreateObject();
    json_add_text(item, "namespace", diagnostic->namespace);
    json_add_text(item, "level", level_name(diagnostic->code->level));
    json_add_text(item, "code", diagnostic->code->name);
    json_add_text(item, "message", diagnostic->message);
    cJSON_AddNumberToObject(item, "affected", diagnostic->affected);
    json_add_text(item, "fix", diagnostic_fix_text(diagnostic));
    if (diagnostic->file) {
        json_add_text(item, "file", diagnostic->file);
        cJSON_AddNumberToObject(item, "line", diagnostic->line);
    }
    return item;
}
