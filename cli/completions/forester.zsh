#compdef forester kubectl-forester
# Zsh completion for forester. The program itself knows the candidates; when it gives none, file names are offered.

local -a candidates
candidates=(${(f)"$(${(Q)~words[1]} __complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})

if (( $#candidates )); then
    compadd -S '' -- ${(M)candidates:#*[=/]}
    compadd -- ${candidates:#*[=/]}
else
    compset -P '--[^=]#='
    _files
fi
