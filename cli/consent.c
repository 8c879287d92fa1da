#include "cli/consent.h"

#include "cli/output.h"
#include "client/apply/reviewed_items.h"
#include "client/apply/safeguard.h"
#include "model/base/error.h"
#include "model/base/names.h"

#include <errno.h>
#include <glib-unix.h>
#include <termios.h>
#include <unistd.h>

enum { NAMESPACES_NAMED = 5 };

static gboolean note_input(int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, void *arrived)
{
    *(bool *)arrived = true;
    return G_SOURCE_REMOVE;
}

/* The main loop keeps running, so that the forest is still current when the answer comes. */
static bool ask(const struct run *run)
{
    const struct plan *plan = run->plan;
    const char *word = plan_needs_typed_name(plan) ? plan_confirmation(plan) : NULL;
    if (plan_has(plan, REMOVES_HNC))
        word = run->source->name;
    g_autofree char *question =
        word ? g_strdup_printf("This applies to context \"%s\". Type %s to confirm: ", run->source->name, word)
             : g_strdup_printf("Apply to context \"%s\"? [y/N] ", run->source->name);
    tcflush(STDIN_FILENO, TCIFLUSH); /* what was typed before this plan was shown is no answer to it */
    print_in_role(stderr, ROLE_TITLE, question);
    bool arrived = false;
    g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_ERR, note_input, &arrived);
    while (!arrived)
        g_main_context_iteration(NULL, true);
    char answer[512] = "";
    if (!fgets(answer, sizeof answer, stdin))
        return false;
    g_strstrip(answer);
    return word ? same(answer, word) : g_ascii_strcasecmp(answer, "y") == 0 || g_ascii_strcasecmp(answer, "yes") == 0;
}

/* The contents of the namespaces to delete, apart from the objects that the plan itself deletes by name. */
static char *unnamed_contents(const struct plan *plan, const struct inventory *inventory)
{
    g_autoptr(reviewed_items) named = reviewed_items_new();
    EACH_ITEM (const struct write, write, plan->writes)
        if (write->verb == WRITE_DELETE)
            reviewed_items_add_object(named, write->target->namespace, write->target->resource->id,
                                      write->target->name);
    return reviewed_items_excess(named, inventory, COUNT_UNLISTED | COUNT_CONTROLLED);
}

/* `forester undo` names no namespace, so --yes alone does not cover the contents of one. */
static char *why_force_is_needed(const struct run *run)
{
    const struct inventory *inventory = run->request.undo ? run->safeguard->inventory : NULL;
    g_autofree char *lost = inventory ? unnamed_contents(run->plan, inventory) : NULL;
    if (lost) {
        g_autofree char *names = names_text(inventory->namespaces, NAMESPACES_NAMED);
        return g_strdup_printf("this undo deletes %s along with %s, so --yes needs --force as well", names, lost);
    }
    const struct diagnostic *risk = plan_flagged(run->plan, NEEDS_FORCE);
    if (risk)
        return g_strdup_printf("the plan has the risk %s, so --yes needs --force as well", risk->code->name);
    return plan_needs_force(run->plan) ? g_strdup("this deletes several namespaces, so --yes needs --force as well")
                                       : NULL;
}

bool obtain_consent(const struct options *options, const struct run *run, GError **error)
{
    g_autofree char *unforced = why_force_is_needed(run);
    if (!options->yes && !isatty(STDIN_FILENO))
        return usage_fail(error,
                          "nothing was written: there is no terminal to ask on. Add --yes%s to apply the plan, or "
                          "--dry-run to only show it",
                          unforced ? " --force" : "");
    const char *refusal = NULL;
    if (!options->yes)
        refusal = ask(run) ? NULL : "you did not confirm the plan";
    else if (run->replanned)
        refusal = "the cluster changed meanwhile; run the command again to accept the new plan";
    else if (!options->force)
        refusal = unforced;
    if (refusal)
        g_set_error(error, FORESTER_ERROR, ERROR_REFUSED, "nothing was written: %s", refusal);
    return !refusal;
}

bool check_seen(FILE *stream, GError **error)
{
    return (fflush(stream) == 0 && !ferror(stream)) ||
           usage_fail(error, "nothing was written, because the plan could not be printed: %s", g_strerror(errno));
}
