# Fish completion for forester. The program itself knows the candidates; when it gives none, file names are offered.

function __forester_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex '^~/' $HOME/ -- $words[1])
    set -l candidates ($program __complete $words[2..] "$current" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\n' $candidates
    else
        __fish_complete_path "$current"
    end
end

for name in forester kubectl-forester
    complete --command $name --no-files --arguments '(__forester_complete)'
end
