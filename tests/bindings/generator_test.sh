#!/usr/bin/env bash
# What the scripts that write the bindings refuse: generator_test.sh CMAKE SCRIPTS
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake=$1 scripts=$2

# expect STATUS PATTERN LANGUAGE EXPORT
expect() {
  printf '\0\nweft export %s.\0' "$4" >"$scratch/object"
  local status=0
  "$cmake" -Dlibrary=kernels -Dfolder="$scratch" -Dobjects="$scratch/object" -P "$scripts/$3.cmake" >"$scratch/log" 2>&1 || status=$?
  [[ $status == "$1" ]] && tr -s ' \n' ' ' <"$scratch/log" | grep -q -- "$2" || { cat "$scratch/log" && exit 1; }
}

expect 1 'have no WEFT_EXPORT' c ''
expect 1 "in C, the name 'x' would have two meanings" c 'f result:x:float64:1 whole:x:float64:1'
expect 1 "in C, the name 'comm'" c 'f result:comm:float64:1 rows:x:float64:1'
expect 1 "in Fortran, the name 't'" fortran 'f result:T:float64:1 whole:t:float64:number'
expect 1 "in Fortran, the name 'total'" fortran 'total result:total:float64:0 whole:x:float64:1'
expect 1 "in Fortran, the name 'stat'" fortran 'f result:stat:float64:0 whole:x:float64:1'
expect 1 'the name of its module' fortran 'Kernels result:y:float64:0 whole:x:float64:1'
expect 0 'lacks f, since Fortran has no uint8' fortran 'f result:y:float64:0 whole:x:uint8:1'
expect 1 "in Python, the name 'out'" python 'f result:y:float64:0 whole:out:float64:1'
