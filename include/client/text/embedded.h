/* Files compiled into the program: the themes and the example forest. The build generates the table. */
#pragma once

struct embedded_file {
    const char *path; /* as in the repository, such as "themes/dark.yaml"; NULL ends the table */
    const char *text;
};

extern const struct embedded_file embedded_files[];
