/* Usage: yaml_baseline FOLDER     Loads every file below it with libyaml alone, and prints the number of documents. */
#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>

static long load_file(const char *path)
{
    FILE *file = fopen(path, "r");
    yaml_parser_t parser;
    yaml_document_t document;
    long documents = 0;
    if (!file)
        return 0;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_file(&parser, file);
    for (bool more = true; more && yaml_parser_load(&parser, &document); yaml_document_delete(&document)) {
        more = yaml_document_get_root_node(&document) != NULL;
        documents += more;
    }
    yaml_parser_delete(&parser);
    (void)fclose(file);
    return documents;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the benchmark's directories. */
static long load_directory(const char *path)
{
    DIR *directory = opendir(path);
    long documents = 0;
    if (!directory)
        return 0;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        char inner[FILENAME_MAX];
        if (entry->d_name[0] != '.' && snprintf(inner, sizeof inner, "%s/%s", path, entry->d_name) < FILENAME_MAX)
            documents += strstr(entry->d_name, ".yaml") ? load_file(inner) : load_directory(inner);
    }
    closedir(directory);
    return documents;
}

int main(int count, char **words)
{
    if (count != 2)
        return 2;
    printf("%ld\n", load_directory(words[1]));
    return 0;
}
