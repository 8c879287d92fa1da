/* clang-format off */
/* Backups and restore */
/* clang-format on */
