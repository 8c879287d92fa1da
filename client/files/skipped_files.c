#include "client/files/skipped_files.h"

#include "client/text/input.h"
#include "model/base/names.h"
#include "model/hnc/modes.h"

enum { NAMES_SHOWN = 5 };

/* These are matched as bytes, so [^a-z] also matches each byte of a no-break space. */

/* Go templates and Jinja, ERB, and ytt. A marker in quotes or in the middle of a value does not make YAML fail. */
#define TEMPLATE "^[ \\t-]*(\\{\\{|\\{%|\\{#|<%|#@)|:[ \\t]+[\\[]?(\\{\\{|\\{%|<%|#@ )"
#define OBJECTS "apiVersion[^a-z][\\s\\S]{0,2000}?kind[^a-z]|kind[^a-z][\\s\\S]{0,2000}?apiVersion[^a-z]"
#define HNC_OBJECTS                                                                                                    \
    "apiVersion[^a-z]{1,8}hnc\\.|propagate\\.hnc\\.x-k8s\\.io/|kind[^a-z]{1,8}(HierarchyConfiguration|"                \
    "SubnamespaceAnchor|HNCConfiguration|HierarchicalResourceQuota)(List)?\\b"
#define NAMESPACES_OR_RBAC "kind[^a-z]{1,8}(Namespace|Role|RoleBinding)(List)?\\b"

enum content { NO_OBJECTS, OTHER_OBJECTS, HAS_NAMESPACES_OR_RBAC, HAS_HNC_OBJECTS };

struct file_class {
    bool is_template;
    enum content content;
};

/* A chart, or a template outside any chart. */
struct template
{
    char *name;
    const char *file; /* the one with the most relevant content */
    enum content content;
    bool is_chart;
};

struct skipped_files {
    struct repository *repository;
    const struct kustomizations *kustomizations;
    GPtrArray *unrelated;
    GTree *templates; /* by name */
};

static bool matches(const char *pattern, const GString *text)
{
    return g_regex_match_simple(pattern, text->str, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0);
}

static enum content content_of(const GString *text)
{
    bool has_objects = matches(OBJECTS, text);
    if (!has_objects && !matches("^[^a-z]*metadata[^a-z]", text))
        return NO_OBJECTS;
    if (matches(HNC_OBJECTS, text))
        return HAS_HNC_OBJECTS;
    if (matches(NAMESPACES_OR_RBAC, text))
        return HAS_NAMESPACES_OR_RBAC;
    return has_objects ? OTHER_OBJECTS : NO_OBJECTS;
}

/* Goes by the look of the text. A file that cannot be searched as UTF-8 is assumed to matter. */
static struct file_class classify(const char *path)
{
    g_autoptr(GString) text = input_read_file(path, NULL);
    if (!text || !g_unichar_validate(g_utf8_get_char_validated(text->str, -1)))
        return (struct file_class){ .content = HAS_HNC_OBJECTS };
    return (struct file_class){ matches(TEMPLATE, text), content_of(text) };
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

static void template_free(void *data)
{
    g_free(((struct template *)data)->name);
    g_free(data);
}

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

struct skipped_files *skipped_files_new(struct repository *repository, const struct kustomizations *kustomizations)
{
    struct skipped_files skipped = { repository, kustomizations, g_ptr_array_new(),
                                     g_tree_new_full(compare_names, NULL, NULL, template_free) };
    return g_memdup2(&skipped, sizeof skipped);
}

static bool has_propagated_kind(const struct forest *forest, const GString *text)
{
    g_autoptr(GPtrArray) resources = forest_propagating_resources(forest);
    EACH_ITEM (const struct resource, resource, resources) {
        g_autofree char *kind = g_regex_escape_string(resource->kind, -1);
        g_autofree char *pattern = g_strdup_printf("^[^a-z]*kind[^a-z]{1,8}%s\\b", kind);
        if (matches(pattern, text))
            return true;
    }
    return false;
}

static void record_if_relevant(struct skipped_files *skipped, const char *path, enum content content)
{
    struct repository *repository = skipped->repository;
    g_autoptr(GString) text = repository->skipped && content > NO_OBJECTS ? input_read_file(path, NULL) : NULL;
    if (text && (content > OTHER_OBJECTS || has_propagated_kind(repository->cluster, text)))
        repository_record_skipped(repository, (struct skipped){ .file = (char *)path, .line = 1 }, text->str);
}

static void skip_template(struct skipped_files *skipped, const char *chart, const char *path, enum content content)
{
    struct template *template = g_tree_lookup(skipped->templates, chart ? chart : path);
    if (!template) {
        template = g_new(struct template, 1);
        *template = (struct template){ g_strdup(chart ? chart : path), path, content, chart != NULL };
        g_tree_insert(skipped->templates, template->name, template);
    } else if (content > template->content) {
        template->file = path;
        template->content = content;
    }
    record_if_relevant(skipped, path, content);
}

bool skip_before_reading(struct skipped_files *skipped, const char *path)
{
    const char *patched = kustomizations_patching_with(skipped->kustomizations, path);
    if (patched) {
        enum content content = classify(path).content;
        diagnostic_advise(diagnostic_on_file(skipped->repository->diagnostics,
                                             content >= HAS_NAMESPACES_OR_RBAC ? &CODE_PATCH : &CODE_PATCH_NOTE, path,
                                             1, "skipped this file, which a kustomization uses as a patch or as data"),
                          "render it with -k %s", patched);
        record_if_relevant(skipped, path, content);
        return true;
    }
    g_autofree char *chart = chart_of_template(path);
    struct file_class class = chart ? classify(path) : (struct file_class){ 0 };
    if (class.is_template)
        skip_template(skipped, chart, path, class.content);
    return class.is_template;
}

void skip_after_error(struct skipped_files *skipped, const char *path, const GError *error)
{
    GPtrArray *diagnostics = skipped->repository->diagnostics;
    struct file_class class = classify(path);
    if (class.content == NO_OBJECTS)
        skip_unrelated(skipped, path);
    else if (class.is_template)
        skip_template(skipped, NULL, path, class.content);
    else if (class.content >= HAS_NAMESPACES_OR_RBAC)
        diagnostic_on_file(diagnostics, &CODE_BROKEN_FILE, path, input_error_line(error), "%s",
                           input_error_cause(error));
    else
        diagnostic_advise(diagnostic_on_file(diagnostics, &CODE_PASSED_OVER, path, input_error_line(error),
                                             "skipped this file: %s", input_error_cause(error)),
                          "correct it, or --exclude it");
}

void skip_kustomization(struct skipped_files *skipped, const char *path)
{
    record_if_relevant(skipped, path, HAS_HNC_OBJECTS);
}

void skip_unrelated(struct skipped_files *skipped, const char *path)
{
    g_ptr_array_add(skipped->unrelated, (char *)path);
}

static const struct code *code_of(const struct template *template)
{
    return template->is_chart && template->content < HAS_NAMESPACES_OR_RBAC ? &CODE_CHART : &CODE_TEMPLATE;
}

static void report_template(GPtrArray *diagnostics, const struct template *template)
{
    const char *const contents[] = { "", "", ", which has Namespaces or RBAC objects", ", which has HNC objects" };
    struct diagnostic *diagnostic =
        diagnostic_on_file(diagnostics, code_of(template), template->file, 1, "skipped %s%s%s",
                           template->is_chart ? "the Helm chart " : "this template",
                           template->is_chart ? template->name : "", contents[template->content]);
    if (template->is_chart)
        diagnostic_advise(diagnostic, "pipe in the output of `helm template %s`, or --exclude it", template->name);
    else
        diagnostic_advise(diagnostic, "pipe in what it renders, or --exclude it");
}

static void report_group(struct skipped_files *skipped, const struct code *code)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const struct template *first = NULL;
    EACH_VALUE (const struct template, template, skipped->templates) {
        if (template->content == HAS_HNC_OBJECTS || code_of(template) != code)
            continue;
        first = first ? first : template;
        g_ptr_array_add(names, template->name);
    }
    g_autofree char *list = names_text(names, NAMES_SHOWN);
    if (first && names->len == 1)
        report_template(skipped->repository->diagnostics, first);
    else if (first)
        diagnostic_advise(diagnostic_on_file(skipped->repository->diagnostics, code, first->file, 1,
                                             "skipped %u %s that have no HNC objects: %s", names->len,
                                             code == &CODE_CHART ? "Helm charts" : "templates or charts", list),
                          "pipe in what they render, or --exclude them");
}

void skipped_files_finish(struct skipped_files *skipped)
{
    GPtrArray *diagnostics = skipped->repository->diagnostics;
    EACH_VALUE (const struct template, template, skipped->templates)
        if (template->content == HAS_HNC_OBJECTS)
            report_template(diagnostics, template);
    report_group(skipped, &CODE_TEMPLATE);
    report_group(skipped, &CODE_CHART);

    g_autoptr(GPtrArray) unrelated = skipped->unrelated;
    g_autofree char *names = names_text(unrelated, NAMES_SHOWN);
    if (unrelated->len)
        diagnostic_on_file(diagnostics, &CODE_NO_MANIFEST, unrelated->pdata[0], 0,
                           "skipped %u file%s without Kubernetes objects: %s", unrelated->len, plural(unrelated->len),
                           names);
    g_tree_unref(skipped->templates);
    g_free(skipped);
}
