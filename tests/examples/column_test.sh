#!/usr/bin/env bash
source "$(dirname "${BASH_SOURCE[0]}")/expect.sh"

# The answer is that of NumPy's interp and dense solve.
expect 0 'mean 271\.038961039 K  greatest contrast 18\.807006682 K$' --columns 7 --levels 11 --steps 5
expect 0 '^fitted scale 1\.000000000 in [0-9] iterations' --columns 7 --levels 11 --steps 5
expect 0 'contrast 0\.0+ K$' --levels 1
expect 0 'mean 269\.995'

expect 0 '^usage: column' --help
expect 1 '--levels' --levels none
expect 1 "unexpected 'x'.*usage:" x
