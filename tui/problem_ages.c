#include "tui/problem_ages.h"

void problem_ages_clear(struct problem_ages *ages)
{
    g_clear_pointer(&ages->opened_at, g_hash_table_unref);
}

/* Not by its message, which may hold a figure that changes. */
void problem_ages_note(struct problem_ages *ages, const GPtrArray *problems, bool is_news)
{
    g_autoptr(GHashTable) before = ages->opened_at;
    ages->opened_at = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    EACH_ITEM (const struct diagnostic, problem, problems) {
        char *key = problem_identity(problem);
        const gint64 *known = before ? g_hash_table_lookup(before, key) : NULL;
        gint64 time = known ? *known : 0;
        if (!known && before && is_news) {
            time = g_get_real_time() / G_USEC_PER_SEC;
            ages->opened++;
        }
        g_hash_table_insert(ages->opened_at, key, g_memdup2(&time, sizeof time));
    }
}

gint64 problem_opened_at(const struct problem_ages *ages, const struct diagnostic *problem)
{
    g_autofree char *key = problem_identity(problem);
    const gint64 *time = ages->opened_at ? g_hash_table_lookup(ages->opened_at, key) : NULL;
    return time ? *time : 0;
}
