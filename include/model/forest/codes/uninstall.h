/* clang-format off */
/* Uninstall */
/* clang-format on */
