/* The forest for Graphviz and for Mermaid. */
#include "cli/listing.h"

#include "cli/output.h"
#include "model/base/names.h"
#include "model/forest/hierarchy.h"
#include "present/badges.h"
#include "present/columns.h"
#include "present/text.h"

/* The last two are Mermaid's maxEdges and maxTextSize. */
enum { LONGEST_LINE = 80, MERMAID_EDGES = 500, MERMAID_CHARACTERS = 50000 };

enum look { LOOK_PLAIN, LOOK_FAINT, LOOK_WARNING, LOOK_ERROR, LOOK_COUNT };

static const struct {
    const char *name, *color;
} looks[LOOK_COUNT] = { { "", "" }, { "faint", "#888888" }, { "warning", "#b58900" }, { "halted", "#dc322f" } };

struct node {
    GPtrArray *lines; /* clean text, the name first */
    char *name;       /* unique, and the namespace's own if that is valid */
    const struct ns *ns;
    enum look look;
    bool is_sub;
    int parent; /* the index of a node, or -1 */
};

static void node_clear(void *data)
{
    g_ptr_array_unref(((struct node *)data)->lines);
    g_free(((struct node *)data)->name);
}

static void add_line(struct node *node, const char *text)
{
    g_ptr_array_add(node->lines, text_abridge(text, LONGEST_LINE));
}

static struct node *add_node(GArray *nodes, GHashTable *indexes, const struct ns *ns)
{
    struct node node = { .lines = g_ptr_array_new_with_free_func(g_free), .ns = ns, .parent = -1 };
    node.name = namespace_name_error(ns->name) ? g_strdup_printf("_%u", nodes->len) : g_strdup(ns->name);
    add_line(&node, ns->name);
    g_array_append_val(nodes, node);
    g_hash_table_insert(indexes, (void *)ns, GUINT_TO_POINTER(nodes->len));
    return &g_array_index(nodes, struct node, nodes->len - 1);
}

static void describe_node(struct node *node, const struct row *row, char **label_keys)
{
    for (char **key = label_keys; *key; key++) {
        g_autofree char *value = row_label(row, *key);
        g_autofree char *pair = value ? g_strconcat(*key, "=", value, NULL) : NULL;
        if (pair)
            add_line(node, pair);
    }
    struct badge badges[MOST_BADGES];
    int count = row_badges(row, badges);
    for (int i = 0; i < count; i++)
        add_line(node, badge_words(&badges[i]));
    node->is_sub = ns_subnamespace_of(row->ns) != NULL;
    if (row->severity != SEVERITY_NONE)
        node->look = row->severity == SEVERITY_WARNING ? LOOK_WARNING : LOOK_ERROR;
    if (row->ns->unmanaged || !row->matches)
        node->look = LOOK_FAINT;
}

/* The links are the declared ones, so a cycle shows as one, and a parent that does not exist gets a node. */
static GArray *nodes_of(const struct listing *listing)
{
    GArray *nodes = g_array_new(false, false, sizeof(struct node));
    g_array_set_clear_func(nodes, node_clear);
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < listing->rows->len; i++) {
        const struct row *row = &g_array_index(listing->rows, struct row, i);
        if (!row->hidden && !row->anchor)
            describe_node(add_node(nodes, indexes, row->ns), row, listing->label_keys);
    }
    for (guint i = 0, existing = nodes->len; i < existing; i++) {
        const struct ns *parent = g_array_index(nodes, struct node, i).ns->parent;
        if (parent && !parent->self && !g_hash_table_contains(indexes, parent)) {
            struct node *absent = add_node(nodes, indexes, parent);
            add_line(absent, listing->forest->partial ? "not visible" : "missing");
            absent->look = LOOK_FAINT;
        }
        g_array_index(nodes, struct node, i).parent = GPOINTER_TO_INT(g_hash_table_lookup(indexes, parent)) - 1;
    }
    return nodes;
}

/* Graphviz reads both backslashes and entities in a label. */
static void print_dot_label(const struct node *node)
{
    EACH_ITEM (const char, line, node->lines) {
        g_autoptr(GString) text = g_string_new(line);
        g_string_replace(text, "\\", "\\\\", 0);
        g_string_replace(text, "\"", "\\\"", 0);
        g_string_replace(text, "&", "&amp;", 0);
        printf("%s%s", line == node->lines->pdata[0] ? "" : "\\n", text->str);
    }
}

void print_dot(const struct listing *listing)
{
    g_autoptr(GArray) nodes = nodes_of(listing);
    puts("digraph forest {\n  rankdir=LR;\n  node [shape=box];");
    for (guint i = 0; i < nodes->len; i++) {
        const struct node *node = &g_array_index(nodes, struct node, i);
        printf("  \"%s\" [label=\"", node->name);
        print_dot_label(node);
        printf("\"%s", node->is_sub ? ", style=rounded" : "");
        if (node->look != LOOK_PLAIN)
            printf(", color=\"%s\", fontcolor=\"%s\"", looks[node->look].color, looks[node->look].color);
        puts("];");
    }
    for (guint i = 0; i < nodes->len; i++) {
        const struct node *node = &g_array_index(nodes, struct node, i);
        if (node->parent >= 0)
            printf("  \"%s\" -> \"%s\";\n", g_array_index(nodes, struct node, node->parent).name, node->name);
    }
    puts("}");
}

/* Mermaid reads a label as Markdown and HTML, and takes "direction LR" for a statement even inside quotes. */
static void append_mermaid_label(GString *text, const struct node *node)
{
    EACH_ITEM (const char, line, node->lines) {
        g_string_append(text, line == node->lines->pdata[0] ? "" : "<br>");
        for (const char *at = line; *at; at = g_utf8_next_char(at)) {
            bool is_harmless = *at == ' ' ? at > line && !strchr("n.-", at[-1]) : strchr("-=./%", *at) != NULL;
            if (g_ascii_isalnum(*at) || is_harmless)
                g_string_append_c(text, *at);
            else
                g_string_append_printf(text, "#%u;", g_utf8_get_char(at));
        }
    }
}

/* Nodes are numbered, since names such as "end" and "class" are Mermaid's keywords. */
void print_mermaid(const struct listing *listing)
{
    g_autoptr(GArray) nodes = nodes_of(listing);
    g_autoptr(GString) text = g_string_new("flowchart LR\n");
    for (guint i = 0; i < nodes->len; i++) {
        const struct node *node = &g_array_index(nodes, struct node, i);
        g_string_append_printf(text, "  n%u%s\"", i, node->is_sub ? "(" : "[");
        append_mermaid_label(text, node);
        g_string_append_printf(text, "\"%s%s%s\n", node->is_sub ? ")" : "]", node->look ? ":::" : "",
                               looks[node->look].name);
    }
    guint edges = 0;
    for (guint i = 0; i < nodes->len; i++) {
        int parent = g_array_index(nodes, struct node, i).parent;
        if (parent >= 0)
            g_string_append_printf(text, "  n%d --> n%u\n", parent, i);
        edges += parent >= 0;
    }
    for (enum look look = LOOK_FAINT; look < LOOK_COUNT; look++)
        g_string_append_printf(text, "  classDef %s stroke:%s,color:%s\n", looks[look].name, looks[look].color,
                               looks[look].color);
    fputs(text->str, stdout);
    if (edges > MERMAID_EDGES || text->len > MERMAID_CHARACTERS)
        print_complaint("Mermaid draws at most 500 links and 50,000 characters unless its maxEdges and maxTextSize are "
                        "raised; name a subtree, add a --filter such as 'depth<2', or use -o dot");
}
