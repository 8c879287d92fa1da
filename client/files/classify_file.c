#include "client/files/classify_file.h"

#include "client/text/input.h"

/* These are matched as bytes, so [^a-z] also takes each byte of a no-break space. */

/* Go templates and Jinja, ERB, and ytt. A marker in quotes or in mid-text is no reason for YAML to fail. */
#define TEMPLATE "^[ \\t-]*(\\{\\{|\\{%|\\{#|<%|#@)|:[ \\t]+[\\[]?(\\{\\{|\\{%|<%|#@ )"
#define OBJECTS "apiVersion[^a-z][\\s\\S]{0,2000}?kind[^a-z]|kind[^a-z][\\s\\S]{0,2000}?apiVersion[^a-z]"
#define OURS                                                                                                           \
    "apiVersion[^a-z]{1,8}hnc\\.|propagate\\.hnc\\.x-k8s\\.io/|kind[^a-z]{1,8}(Namespace|Role|RoleBinding|"            \
    "HierarchyConfiguration|SubnamespaceAnchor|HNCConfiguration|HierarchicalResourceQuota)(List)?\\b"

static bool matches(const char *pattern, const GString *text)
{
    return g_regex_match_simple(pattern, text->str, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

struct file_class classify_file(const char *path)
{
    g_autoptr(GString) text = input_read_file(path, NULL);
    if (!text || !g_unichar_validate(g_utf8_get_char_validated(text->str, -1)))
        return (struct file_class){ .has_objects = true, .has_ours = true };
    bool has_objects = matches(OBJECTS, text);
    return (struct file_class){ matches(TEMPLATE, text), has_objects,
                                matches(OURS, text) && (has_objects || matches("^[^a-z]*metadata[^a-z]", text)) };
}

char *chart_of_template(const char *path)
{
    for (const char *at = path; (at = strstr(at, "templates/")); at++) {
        g_autofree char *directory = at == path ? g_strdup(".") : g_strndup(path, (size_t)(at - path - 1));
        g_autofree char *chart = g_build_filename(directory, "Chart.yaml", NULL);
        if ((at == path || at[-1] == '/') && g_file_test(chart, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&directory);
    }
    return NULL;
}
