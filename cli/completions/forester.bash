# shellcheck shell=bash
# Bash completion for forester. The program itself knows the candidates; when it gives none, file names are offered.

_forester() {
    # Bash also splits words at = and :, so split the line again, and complete only what follows its last break.
    local line=${COMP_LINE:0:COMP_POINT} words
    read -ra words <<<"$line"
    [[ $line == *[[:space:]] ]] && words+=("")
    local settled=${words[-1]%"$2"}

    mapfile -t COMPREPLY < <("${1/#\~\//$HOME/}" __complete "${words[@]:1}" 2>/dev/null)
    COMPREPLY=("${COMPREPLY[@]#"$settled"}")
    if [[ ${#COMPREPLY[@]} == 1 && ${COMPREPLY[0]} == *[=/] ]]; then
        compopt -o nospace
    fi
}

complete -o default -F _forester forester kubectl-forester
