#!/usr/bin/env bash
source "$(dirname "${BASH_SOURCE[0]}")/expect.sh"

# scikit-learn's answer is 115.515708094.
expect 0 'iteration +1 .* objective 115\.5157080[0-9]{2} correct 1795 of 1797$' "$digits"
expect 0 'objective 115\.5157080[0-9]{2} correct 1795 of 1797$' "$indexed_digits"

# Standardised, the samples are -1 and 1. With u = 2 / (1 + exp(2 u)), the minimum is 2 log(1 + exp(-2 u)) + u^2.
expect_file 0 'objective 0\.875717708[0-9]{3} correct 2 of 2$' '10,-3\n30,7\n'
expect_file 0 'objective 0\.875717708[0-9]{3} correct 2 of 2$' '-1e-200,0\n1e-200,1\n'
expect_file 0 'objective 0\.875717708[0-9]{3} correct 2 of 2$' '-1e308,0\n1e308,1\n'
expect_file 0 'objective 0\.875717708[0-9]{3} correct 2 of 2$' 'x,constant,label\r\n10,0.1,0\r\n30,0.1,1\r\n'

expect 0 'objective [0-9.]{13} correct [5-9][0-9]{2} of 1000$' --synthetic 1000 13 3
for threads in 1 3; do
  OMP_NUM_THREADS=$threads OMP_WAIT_POLICY=passive expect 0 'correct [5-9][0-9]{2} of 1000$' --synthetic 1000 13 3 \
    --reproducible --output "$scratch/weights.$threads.npy"
done
cmp "$scratch"/weights.{1,3}.npy
expect 0 '^usage: mlogreg FILE' --help

expect 1 'expected a file.*usage:'
expect 1 "COLS must be an integer .*'0'" --synthetic 10 0 3
expect 1 'missing\.csv.*No such file' "$scratch/missing.csv"
expect_file 1 'data\.csv.*line 2, column 2.*two' '1,2,0\n1,two,1\n'
expect_file 1 'data\.csv.*line 2' '1,2,0\n1,1\n'
expect_file 1 'data row 2, column 2: 0\.5.* not an integer' '1,0\n2,0.5\n'
expect_file 1 'data row 2, column 1: .* not finite' '1,0\ninf,1\n'
expect_file 1 'only one column' '1\n2\n'

# The weights are -u and u, and there is no intercept.
expect_file 0 'correct 2 of 2$' '10,-3\n30,7\n' --output "$scratch/weights.csv"
expect_saved "$scratch/weights.csv" '^-0\.52129[0-9]*,0\.52129[0-9]* [^ ]+ $'
