/* Usage: plan_timer FILE PARENT NAMESPACE...     Prints the seconds that planning the move takes, and its effects. */
#include "client/open.h"
#include "model/changes/kinds.h"
#include "model/plan/engine.h"
#include "model/plan/plan.h"

#include <stdio.h>

int main(int count, char **words)
{
    if (count < 4)
        return 2;
    g_autoptr(GError) error = NULL;
    g_autoptr(source) files = source_open(&(struct source_options){ .files = (char *[]){ words[1], NULL } }, &error);
    if (!files) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    g_autoptr(change) move = change_new(&CHANGE_MOVE, words[3]);
    move->parent = g_strdup(words[2]);
    g_autoptr(change) moves = change_for_each(move, (const char *const *)words + 3);

    gint64 started = g_get_monotonic_time();
    g_autoptr(plan) planned = plan_new(files->forest, moves);
    printf("%f %u\n", (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC, planned->effects->len);
    EACH_ITEM (const struct diagnostic, finding, plan_allowed(planned) ? NULL : planned->findings)
        fprintf(stderr, "%s\n", finding->message);
    return plan_allowed(planned) ? 0 : 1;
}
