#include "client/apply/progress.h"

#include "client/text/yaml.h"
#include "model/base/json.h"
#include "model/plan/arguments.h"

#include <glib/gstdio.h>
#include <time.h>

#define PROGRESS_VERSION "forester/v1"

enum { KEPT_DAYS = 30, SECONDS_A_DAY = 86400, PRIVATE_DIRECTORY = 0700, PRIVATE_FILE = 0600 };

char *state_path(const char *name)
{
    const char *home = g_getenv("XDG_STATE_HOME");
    if (home && g_path_is_absolute(home))
        return g_build_filename(home, "forester", name, NULL);
    return g_build_filename(g_get_home_dir(), ".local", "state", "forester", name, NULL);
}

/* Stored files are named after this text, so it must stay as it is. */
static char *steps_key(const GPtrArray *steps)
{
    g_autoptr(cJSON) draft = cJSON_CreateObject();
    json_add_text(draft, "apiVersion", PROGRESS_VERSION);
    json_add_text(draft, "kind", "Draft");
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(g_free);
    EACH_ITEM (const struct step, step, steps)
        g_ptr_array_add(commands, step_words(step->change));
    json_add_names(draft, "steps", commands);
    return yaml_write(draft);
}

char *progress_path(const struct source *source, const GPtrArray *steps)
{
    if (!source->is_cluster)
        return NULL;
    /* A context's name says little: many are called "default". This namespace's UID is the cluster's own. */
    const struct ns *system = forest_namespace(source->forest, "kube-system");
    g_autofree char *text = steps_key(steps);
    g_autofree char *key =
        g_strconcat(system && system->self->uid ? system->self->uid : source->name, "\n", text, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_autofree char *name = g_strdup_printf("drafts/%.16s.json", digest);
    return state_path(name);
}

static bool has_expired(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 && time(NULL) - status.st_mtime > (time_t)KEPT_DAYS * SECONDS_A_DAY;
}

guint progress_read(const char *path)
{
    g_autofree char *text = NULL;
    g_autoptr(cJSON) record =
        !has_expired(path) && g_file_get_contents(path, &text, NULL, NULL) ? cJSON_Parse(text) : NULL;
    const cJSON *begun = json_get(record, "begun");
    return same(json_text(record, "apiVersion"), PROGRESS_VERSION) && cJSON_IsNumber(begun)
               ? (guint)MAX(begun->valueint, 0)
               : 0;
}

static void make_room(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, PRIVATE_DIRECTORY);
    g_autoptr(GDir) records = g_dir_open(directory, 0, NULL);
    for (const char *name = NULL; records && (name = g_dir_read_name(records));) {
        g_autofree char *record = g_build_filename(directory, name, NULL);
        if (has_expired(record))
            progress_forget(record);
    }
}

bool progress_write(const char *path, guint begun, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        make_room(path);
    g_autofree char *text = g_strdup_printf(
        "{\"apiVersion\": \"" PROGRESS_VERSION "\", \"kind\": \"DraftProgress\", \"begun\": %u}\n", begun);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, PRIVATE_FILE, error);
}

void progress_forget(const char *path)
{
    (void)g_unlink(path);
}
