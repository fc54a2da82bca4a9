#!/usr/bin/env bash
# Each layer, and each stage in ops/, includes only itself and those before it.
#
#   stages_test.sh SOURCE_DIRECTORY
set -euo pipefail
cd "$1"
order=(backends/ core/ io/ blas/ ops/axis.hpp
  ops/{functions,graph,trace,rewrites,plan,bind,schedules,run,distributed,call}/ ops/ mpi/ weft.hpp bindings/)

position_of() {
  for position in "${!order[@]}"; do
    [[ $1 == "${order[position]}"* ]] && return
  done
  echo "$1 lies in no layer" && exit 1
}

includes=0 status=0
while IFS=: read -r file included; do
  position_of "$file" && own=$position
  position_of "$included"
  ((position <= own)) || { echo "$file includes $included, which comes later" && status=1; }
  includes=$((includes + 1))
done < <(grep -r '^#include <weft/' backends core io blas ops mpi bindings | sed 's|#include <weft/\(.*\)>|\1|')
echo "$includes includes"
((includes > 0)) && exit $status
