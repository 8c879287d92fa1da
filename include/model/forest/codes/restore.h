/* clang-format off */
/* Backups and restore */
CODE(CODE_ABANDONED_COPY, "AbandonedCopy", LEVEL_WARNING, DESTROYS_DATA | NEEDS_FORCE | NEEDS_TYPED_NAME)
CODE(CODE_INCOMPLETE_BACKUP, "IncompleteBackup", LEVEL_WARNING, NEEDS_FORCE)
/* clang-format on */
