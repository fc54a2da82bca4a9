#!/usr/bin/env bash
source "$(dirname "${BASH_SOURCE[0]}")/expect.sh"

# The peaks are those of SciPy's direct solve. Each line must have it: with CUDA there are two.
solves() { expect 0 "^( ?(called|replayed): [0-9]+ steps of [0-9.]+ us, peak $1)+$" "${@:2}"; }
solves '0\.0625000000' 1
solves '0\.0736311894' 37
solves '0\.0736704675'
expect 1 "POINTS must be an integer .*'0'" 0
