#include "cli/command.h"

enum exit_status exit_status_of(const GError *error)
{
    if (error->domain != FORESTER_ERROR || error->code == ERROR_INPUT)
        return EXIT_USAGE;
    return error->code == ERROR_REFUSED ? EXIT_REFUSED : EXIT_UNREACHED;
}
