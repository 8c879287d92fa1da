#include "cli/annotations.h"

#include "model/base/json.h"
#include "present/text.h"

#include <stdio.h>

/* Both formats want a path from the root of the checkout, which is where a CI job runs. NULL if there is no file. */
static char *checkout_path(const struct diagnostic *remark)
{
    if (!remark->file || !g_file_test(remark->file, G_FILE_TEST_EXISTS))
        return NULL;
    g_autofree char *here = g_get_current_dir();
    g_autofree char *path = g_canonicalize_filename(remark->file, here);
    bool below = g_str_has_prefix(path, here) && path[strlen(here)] == '/';
    return g_strdup(below ? path + strlen(here) + 1 : path);
}

static char *full_message(const struct diagnostic *remark, bool is_placed)
{
    g_autofree char *place = is_placed ? g_strdup("") : diagnostic_place(remark);
    return g_strconcat(place, *place ? ": " : "", remark->namespace, *remark->namespace ? ": " : "", remark->message,
                       diagnostic_fix_text(remark) ? ". Fix: " : NULL, diagnostic_fix_text(remark), NULL);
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

void print_github_annotations(const GPtrArray *remarks)
{
    EACH_ITEM (const struct diagnostic, remark, remarks) {
        g_autofree char *path = checkout_path(remark);
        g_autofree char *message = full_message(remark, path != NULL);
        printf("::%s ", remark->code->level == LEVEL_NOTE ? "notice" : level_name(remark->code->level));
        if (path) {
            fputs("file=", stdout);
            print_escaped(path, "%:,");
            printf(",line=%d,", MAX(remark->line, 1));
        }
        fputs("title=", stdout);
        print_escaped(remark->code->name, "%:,");
        fputs("::", stdout);
        print_escaped(message, "%");
        putchar('\n');
    }
}

static void add_location(cJSON *result, const struct diagnostic *remark, const char *path)
{
    if (!path && !*remark->namespace)
        return;
    cJSON *location = json_append_object(cJSON_AddArrayToObject(result, "locations"));
    if (path) {
        g_autofree char *escaped = g_uri_escape_string(path, "/", false);
        g_autofree char *uri = g_strconcat(g_path_is_absolute(path) ? "file://" : "", escaped, NULL);
        cJSON *physical = json_section(location, "physicalLocation");
        json_add_text(json_section(physical, "artifactLocation"), "uri", uri);
        cJSON_AddNumberToObject(json_section(physical, "region"), "startLine", MAX(remark->line, 1));
    }
    if (*remark->namespace) {
        cJSON *logical = json_append_object(cJSON_AddArrayToObject(location, "logicalLocations"));
        json_add_text(logical, "name", remark->namespace);
        json_add_text(logical, "kind", "namespace");
    }
}

cJSON *sarif_log(const GPtrArray *remarks)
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
    EACH_ITEM (const struct diagnostic, remark, remarks) {
        g_autofree char *path = checkout_path(remark);
        g_autofree char *message = full_message(remark, path != NULL);
        if (g_hash_table_add(codes, (char *)remark->code->name))
            json_add_text(json_append_object(rules), "id", remark->code->name);
        cJSON *result = json_append_object(results);
        json_add_text(result, "ruleId", remark->code->name);
        json_add_text(result, "level", level_name(remark->code->level));
        json_add_text(json_section(result, "message"), "text", message);
        add_location(result, remark, path);
    }
    return log;
}

cJSON *diagnostic_json(const struct diagnostic *remark)
{
    cJSON *item = cJSON_CreateObject();
    json_add_text(item, "namespace", remark->namespace);
    json_add_text(item, "level", level_name(remark->code->level));
    json_add_text(item, "code", remark->code->name);
    json_add_text(item, "message", remark->message);
    cJSON_AddNumberToObject(item, "affected", remark->affected);
    json_add_text(item, "fix", diagnostic_fix_text(remark));
    if (remark->file) {
        json_add_text(item, "file", remark->file);
        cJSON_AddNumberToObject(item, "line", remark->line);
    }
    return item;
}
