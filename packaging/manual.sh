#!/bin/sh
# manual.sh PROGRAM OUTPUT: writes a manual page from its template and what the program's --help prints.
set -eu
program=$1
output=$2

# Help text as roff. An entry is indented a little, and its further lines a lot.
roff() {
  sed 's/\\/\\e/g; s/-/\\-/g' | awk '
    /^$/ { next }
    /^        / { sub(/^ +/, ""); print "\\&" $0; next }
    /^ / {
      match($0, /^ +([^ ]+, )?[^ ]+/)
      term = substr($0, 1, RLENGTH); text = substr($0, RLENGTH + 1)
      sub(/^ +/, "", term); sub(/^ +/, "", text)
      print ".TP\n\\fB" term "\\fR\n\\&" text
      next
    }
    { print ".PP\n\\&" $0 }'
}

options() {
  help=$("$program" "$@" --help)
  printf '%s\n' "$help" | roff
}

commands() {
  help=$("$program" --help)
  for command in $(printf '%s\n' "$help" | awk '/^  [a-z]/ { print $1 }'); do
    echo ".SS $command"
    options "$command"
  done
}

while IFS= read -r line; do
  case $line in
    @TITLE@) echo ".TH $(basename "$program" | tr '[:lower:]' '[:upper:]') 1 \"\" \"$("$program" --version)\"" ;;
    @OPTIONS@) options ;;
    @COMMANDS@) commands ;;
    *) printf '%s\n' "$line" ;;
  esac
done <"$(dirname "$0")/$(basename "$program").1.in" >"$output"
