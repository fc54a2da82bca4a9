# What the tests of the examples share. Each runs its example as a user does: NAME_test.sh DIGITS.csv [LAUNCHER...] PROGRAM
set -euo pipefail
digits=$1 example=("${@:2}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The digits as pandas' to_csv saves them by default: with the row numbers, under an empty name.
indexed_digits=$scratch/indexed_digits.csv
awk '{ print (NR == 1 ? "" : NR - 2) "," $0 }' "$digits" >"$indexed_digits"

# expect STATUS PATTERN ARGUMENT...: the output, with its lines joined by blanks, matches the pattern.
expect() {
  local wanted=$1 pattern=$2 status=0 output
  shift 2
  output=$("${example[@]}" "$@" 2>&1) || status=$?
  if ((status != wanted)) || ! [[ ${output//$'\n'/ } =~ $pattern ]]; then
    printf '%s\nshould exit with %s and print /%s/, but exited with %s and printed:\n%s\n' \
      "${example[*]} $*" "$wanted" "$pattern" "$status" "$output"
    exit 1
  fi
}

# expect_file STATUS PATTERN TEXT ARGUMENT...: the same, with a file that holds the text first.
expect_file() {
  printf '%b' "$3" >"$scratch/data.csv"
  expect "$1" "$2" "$scratch/data.csv" "${@:4}"
}

# expect_saved FILE PATTERN: the same for a file that the example wrote.
expect_saved() {
  [[ $(tr '\n' ' ' <"$1") =~ $2 ]] || { printf '%s should match /%s/, but holds:\n' "$1" "$2" && cat "$1" && exit 1; }
}
