/* forester check. */
#include "cli/commands.h"

#include "cli/output.h"
#include "model/forest/json.h"
#include "present/pages.h"
#include "present/problems_page.h"

static cJSON *problems_json(const GPtrArray *problems, const struct source *source)
{
    cJSON *json = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(json, "problems");
    EACH_ITEM (const struct problem, problem, problems) {
        g_autofree char *command = problem_command(problem, source);
        cJSON *item = json_append_object(list);
        json_add_text(item, "namespace", problem->namespace);
        json_add_text(item, "level", level_name(problem->level));
        json_add_text(item, "code", problem->code);
        json_add_text(item, "message", problem->message);
        cJSON_AddNumberToObject(item, "affected", problem->affected);
        json_add_text(item, "fix", command ? command : problem->advice);
        if (problem->object && problem->object->file) {
            json_add_text(item, "file", problem->object->file);
            cJSON_AddNumberToObject(item, "line", problem->object->line);
        }
    }
    json_add_caveats(json, source->forest);
    return json;
}

enum exit_status run_check(const struct options *options, char **words, GError **error)
{
    g_autoptr(source) loaded = source_read_once(options, words, false, error);
    if (!loaded)
        return exit_status_of(*error);
    const struct forest *forest = loaded->forest;
    g_autoptr(GPtrArray) problems = problems_find(forest);
    problems_keep_within(problems, forest, (const char *const *)words);
    guint errors = 0;
    EACH_ITEM (const struct problem, problem, problems)
        errors += problem->level == LEVEL_ERROR;
    if (same(options->output, "json")) {
        print_json(problems_json(problems, loaded));
    } else {
        g_autoptr(page) report = page_new();
        page_problems(report, problems, loaded);
        page_gap(report);
        page_caveats(report, forest);
        page_line(report, errors ? ROLE_ERROR : ROLE_OK, "%zu namespace%s: %u error%s, %u warning%s",
                  forest->namespace_count, plural(forest->namespace_count), errors, plural(errors),
                  problems->len - errors, plural(problems->len - errors));
        print_page(stdout, report);
    }
    return errors ? EXIT_REFUSED : EXIT_DONE;
}
