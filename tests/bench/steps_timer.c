/* Usage: steps_timer FILE DRAFT [--alone]
 * Prints the seconds that loading the forest takes, and planning the draft; with --alone the 99th percentile of
 * planning each step alone, as a form does; and the number of effects. */
#include "client/open.h"
#include "model/plan/engine.h"
#include "present/draft_file.h"

#include <stdio.h>
#include <time.h>

/* The processor's time, so that other work on the machine counts less. */
static double now(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static int shortest_first(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double slow_step(const struct forest *forest, const GPtrArray *steps)
{
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    EACH_ITEM (const struct step, each, steps) {
        const struct change *step = each->change;
        double started = now();
        plan_free(plan_new(forest, step));
        double taken = now() - started;
        g_array_append_val(times, taken);
    }
    g_array_sort(times, shortest_first);
    return g_array_index(times, double, times->len * 99 / 100);
}

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    g_autoptr(GError) error = NULL;
    double started = now();
    g_autoptr(source) files = source_open(&(struct source_options){ .files = (char *[]){ words[1], NULL } }, &error);
    double loaded = now();
    g_autoptr(GPtrArray) steps = files ? draft_read(words[2], &error) : NULL;
    if (!steps) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    g_autoptr(plan) planned = plan_steps(files->forest, steps, (struct plan_options){ .is_draft = true });
    double planning = now() - loaded;
    if (!plan_allowed(planned)) {
        fprintf(stderr, "%s\n", ((const struct diagnostic *)planned->findings->pdata[0])->message);
        return 1;
    }
    printf("%f %f %f %u\n", loaded - started, planning, count > 3 ? slow_step(files->forest, steps) : 0,
           planned->effects->len);
    return 0;
}
