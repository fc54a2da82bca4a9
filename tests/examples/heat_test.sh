#!/usr/bin/env bash
source "$(dirname "${BASH_SOURCE[0]}")/expect.sh"

# On four cells an edge, a step leaves a quarter of the wave.
expect 0 'height 0\.015625 ' --cells 4 --steps 3 --output "$scratch/u.npy"
grep -qa "'shape': (4, 4, 4)" "$scratch/u.npy"
expect 0 'height 0\.(55|56)[0-9]* \(0\.(55|56)[0-9]* without a grid\)  error [0-9.]+e-1[56]$' --cells 37 --steps 54
expect 0 'height 0\.(55|56)[0-9]* .* error [0-9.]+e-1[56]$' --cells 37 --steps 54 --reproducible
expect 0 'error' --cells 1

expect 0 '^usage: heat' --help
expect 1 '--cells' --cells 0
expect 1 "unexpected 'x'.*usage:" x
expect 1 '\.npy file' --output u.csv
