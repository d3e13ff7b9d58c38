# shellcheck shell=bash
# Completes from the program's own help.
_neuropulse() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} path=() word help words
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ ${#path[@]} == 0 || ${path[*]} == simulate ]] && [[ $word == [a-z]* ]] && path+=("$word")
  done
  help=$("$1" "${path[@]}" --help 2>/dev/null)
  if [[ $current == -* ]]; then
    words=$(grep -oE '^  (-[a-z],)?--[a-z-]+' <<<"$help" | grep -oE -- '--[a-z-]+')
  elif [[ $previous == --interface ]]; then
    words="any $(ls /sys/class/net)"
  elif [[ $previous == --* ]]; then
    words=$(awk -v option="$previous" '$1 == option && $2 ~ /^[a-z]+\|/ { print $2 }' <<<"$help" | tr '|' ' ')
  else
    words=$(sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) .*/\1/p' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _neuropulse neuropulse
