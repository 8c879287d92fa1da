/* clang-format off */
/* What a change will break */
/* clang-format on */
