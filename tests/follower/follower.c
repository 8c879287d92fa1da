/* Follows the cluster of KUBECONFIG as the terminal UI does, and lets a test ask what it holds. The arguments are the
 * subtrees. Each line of input is a request, and gets one line of JSON: the source's state, with every object if the
 * request is "objects". "focus NAME..." names the rows on screen. From "tally" on, the state says how few objects a
 * forest that claimed to be current and whole has held, at any turn of the loop. */
#include "client/files/snapshot.h"
#include "client/open.h"
#include "model/base/json.h"

#include <glib-unix.h>
#include <stdio.h>
#include <unistd.h>

static bool input_ended;
static guint fewest_objects;

static void tally(const struct source *source)
{
    g_autoptr(GPtrArray) objects = forest_list(source->forest, NULL, NULL);
    if (source->is_current && !source->forest->unreadable_resources && !source->forest->partial)
        fewest_objects = MIN(fewest_objects, objects->len);
}

static cJSON *state_of(const struct source *source)
{
    cJSON *state = cJSON_CreateObject();
    cJSON_AddBoolToObject(state, "current", source->is_current);
    cJSON_AddBoolToObject(state, "stale", source->stale_since != 0);
    cJSON_AddBoolToObject(state, "partial", source->forest->partial);
    cJSON_AddBoolToObject(state, "quotas", source->forest->has_quotas);
    cJSON_AddNumberToObject(state, "fewest_objects", fewest_objects);
    json_add_text(state, "trouble", source->error ? source->error->message : "");
    cJSON_AddItemToObject(state, "gaps", pairs_to_map(source->forest->unreadable_resources));
    cJSON *parents = json_section(state, "parents");
    EACH_VALUE (const struct ns, ns, source->forest->nodes)
        if (ns->self)
            json_add_text_or_null(parents, ns->name, ns->parent ? ns->parent->name : NULL);
    return state;
}

static void add_object(const cJSON *item, void *list)
{
    cJSON_AddItemToArray(list, cJSON_Duplicate(item, true));
}

static gboolean answer(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, void *source)
{
    char line[4096];
    input_ended = !fgets(line, sizeof line, stdin);
    if (input_ended)
        return G_SOURCE_REMOVE;
    g_auto(GStrv) words = g_strsplit(g_strstrip(line), " ", -1);
    if (same(words[0], "tally")) {
        fewest_objects = G_MAXUINT;
        tally(source);
    }
    g_autoptr(cJSON) state = state_of(source);
    if (same(words[0], "objects"))
        snapshot_items(((struct source *)source)->forest, add_object, cJSON_AddArrayToObject(state, "objects"));
    if (same(words[0], "focus")) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (char **name = words + 1; *name; name++)
            g_ptr_array_add(names, *name);
        source_focus(source, names);
    }
    g_autofree char *text = json_print(state);
    puts(text);
    fflush(stdout);
    return G_SOURCE_CONTINUE;
}

int main(int count G_GNUC_UNUSED, char **arguments)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(source) followed = source_open(&(struct source_options){ .roots = arguments + 1 }, &error);
    if (!followed) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP, answer, followed);
    while (!input_ended) {
        g_main_context_iteration(NULL, true);
        if (fewest_objects)
            tally(followed);
    }
    return 0;
}
