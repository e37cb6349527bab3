# Bash completion for warpool and warpoold. Commands and flags come from --help; anything else is a file.
_warpool() {
  local program=${1/#\~/$HOME} word=$2 command=() words
  if [[ ${program##*/} == warpool ]]; then
    command=("${COMP_WORDS[1]}")
  fi
  if ((COMP_CWORD == ${#command[@]})); then
    words="$("$program" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }') --help --version"
  elif [[ $word == -* ]]; then
    words=$("$program" "${command[@]}" --help 2>/dev/null | sed -nE 's/^ {2,6}(-., )?(--[a-z0-9-]+|-[A-Z] ).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _warpool warpool warpoold
