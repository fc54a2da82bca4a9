#!/usr/bin/env bash
source "$(dirname "${BASH_SOURCE[0]}")/expect.sh"

banner='%%MatrixMarket matrix coordinate real general\n'

# The answer is that of NumPy's dense solve.
entries=$(awk 'BEGIN { for (i = 1; i <= 60; ++i) for (t = 1; t <= 4; ++t) print i, (i * t * 7 + t) % 45 + 1, (i * t % 11 - 4) / 2 }')
expect_file 0 'objective 8\.34940339480$' "${banner}60 45 240\n$entries\n"
# A diagonal entry a adds 1 / (2 + 2 a^2), and an empty row a half.
expect_file 0 'objective 0\.850000000000$' "${banner}3 2 2\n1 1 1\n2 2 2\n"
expect_file 0 'objective 1\.00000000000$' "${banner}2 2 0\n"

expect 0 '^usage: ridge FILE' --help
expect 1 'expected one file.*usage:'
expect 1 'missing\.mtx.*No such file' "$scratch/missing.mtx"
expect_file 1 "line 3, column 2: '3' is not a column from 1 to 2" "${banner}2 2 1\n1 3 1\n"
expect_file 1 'not finite' "${banner}1 1 1\n1 1 nan\n"

expect_file 0 'objective 0\.850000000000$' '1,0\n0,2\n0,0\n' --output "$scratch/x.csv"
expect_file 0 'objective 0\.850000000000$' ',0,1\n0,1,0\n1,0,2\n2,0,0\n'
expect_saved "$scratch/x.csv" '^0\.(5|49999|50000)[0-9]* 0\.(4|39999|40000)[0-9]* $'
