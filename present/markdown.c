#include "present/markdown.h"

#include "present/text.h"

enum { NAMES_IN_A_CELL = 12 };

void markdown_text(GString *out, const char *text)
{
    g_autofree char *clean = text_clean(text);
    for (const char *at = clean; *at; at++) {
        /* A backslash does not keep a forge from making a mention or a link, but a break in the word does. */
        bool would_link = strchr("@#", *at) || (*at == ':' && at[1] && at[1] != ' ') ||
                          (*at == '.' && at - clean >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0);
        if (strchr("\\`*_[]<>|~&$#!", *at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
        if (would_link)
            g_string_append(out, "<!-- -->");
    }
}

void markdown_code(GString *out, const char *text)
{
    g_autofree char *clean = text_clean(text);
    /* A bar would end a table's cell even inside a span, and outside a table its escape would show. */
    if (strpbrk(clean, "`|") || !*clean) {
        g_string_append(out, "<code>");
        markdown_text(out, text);
        g_string_append(out, "</code>");
    } else {
        g_string_append_printf(out, "`%s`", clean);
    }
}

void markdown_end_block(GString *out, guint count, guint most)
{
    if (count > most)
        g_string_append_printf(out, "\n… and %u more.\n", count - most);
    g_string_append(out, count ? "\n" : "");
}

void markdown_list(GString *out, const GPtrArray *sentences, guint most)
{
    for (guint i = 0; i < MIN(sentences->len, most); i++) {
        g_string_append(out, "- ");
        markdown_text(out, sentences->pdata[i]);
        g_string_append_c(out, '\n');
    }
    markdown_end_block(out, sentences->len, most);
}

void markdown_findings(GString *out, const struct plan *plan, guint most)
{
    for (guint i = 0; i < MIN(plan->findings->len, most); i++) {
        const struct diagnostic *finding = plan->findings->pdata[i];
        g_string_append_printf(out, "- **%s %s**", finding->code->level == LEVEL_ERROR ? "Error" : "Warning",
                               finding->code->name);
        if (plan->is_draft && finding->step)
            g_string_append_printf(out, " in step %u", finding->step);
        g_string_append(out, ": ");
        markdown_text(out, finding->message);
        g_string_append_c(out, '\n');
    }
    markdown_end_block(out, plan->findings->len, most);
}

static void add_row(GString *out, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_string_append(out, "| ");
        if (cells[i] && *cells[i])
            markdown_code(out, cells[i]);
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

void markdown_access(GString *out, const GPtrArray *access, guint most)
{
    g_string_append(out, access->len ? "| Access | Subject | Role | Namespaces |\n|---|---|---|---|\n" : "");
    for (guint i = 0; i < MIN(access->len, most); i++) {
        const struct access_change *change = access->pdata[i];
        g_autofree char *names = names_text(change->namespaces, NAMES_IN_A_CELL);
        g_string_append_printf(out, "| %s ", change->gained ? "gained" : "lost");
        add_row(out, (const char *[]){ change->subject, change->role, names }, 3);
    }
    markdown_end_block(out, access->len, most);
}

void markdown_effects(GString *out, const GPtrArray *effects, guint most)
{
    g_string_append(out, effects->len ? "| Namespace | Change |\n|---|---|\n" : "");
    for (guint i = 0; i < MIN(effects->len, most); i++) {
        const struct effect *effect = effects->pdata[i];
        g_autofree char *text = effect_text(effect);
        add_row(out, (const char *[]){ effect->namespace, text }, 2);
    }
    markdown_end_block(out, effects->len, most);
}
