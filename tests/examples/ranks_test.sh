#!/usr/bin/env bash
# The examples give one answer on any number of ranks, and print it once: ranks_test.sh DIGITS.csv FOLDER MPIEXEC...
source "$(dirname "${BASH_SOURCE[0]}")/expect.sh"
folder=$2 launcher=("${@:3}")
use() { example=("${launcher[@]}" "$1" "$folder/$2" --kokkos-disable-warnings); }

entries=$(awk 'BEGIN { for (i = 1; i <= 60; ++i) for (t = 1; t <= 4; ++t) print i, (i * t * 7 + t) % 45 + 1, (i * t % 11 - 4) / 2 }')
for ranks in 1 2 3 4; do
  use $ranks mlogreg
  expect 0 '^[^j]*objective 115\.5157080[0-9]{2} correct 1795 of 1797$' "$digits"
  expect 0 'objective 115\.5157080[0-9]{2} ' "$digits" --reproducible --output "$scratch/weights.$ranks.npy"
  cmp "$scratch/weights.1.npy" "$scratch/weights.$ranks.npy"
  use $ranks kmeans
  expect 0 '^(step +[0-9]+ +changed [0-9]+ )+inertia 1167859\.38401$' "$digits" --k 10
  use $ranks ridge
  expect_file 0 '^[^j]*objective 8\.34940339480$' "%%MatrixMarket matrix coordinate real general\n60 45 240\n$entries\n"
  use $ranks heat
  for cells in 3 10; do
    expect 0 '^height [^h]*without a grid[^h]*$' --cells $cells --steps 7 --output "$scratch/heat.$cells.$ranks.npy"
    cmp "$scratch/heat.$cells.1.npy" "$scratch/heat.$cells.$ranks.npy"
  done
  expect 0 '^height' --cells 10 --steps 7 --reproducible --output "$scratch/same.$ranks.npy"
  cmp "$scratch/same.1.npy" "$scratch/same.$ranks.npy"
done

use 3 kmeans
expect 0 'inertia 1167859\.38401$' "$indexed_digits" --k 10

# Some ranks have no rows, or have not seen every label.
use 4 mlogreg
expect_file 0 'objective 0\.875717708[0-9]{3} correct 2 of 2$' '10,-3\n30,7\n'
use 4 kmeans
expect_file 0 'inertia 0\.50+$' '0,0\n1,0\n10,0\n' --k 2 --output "$scratch/centres.csv"
expect_saved "$scratch/centres.csv" '^0\.5 10 $'

# An error that all ranks meet is printed once, and one that only the last meets ends them all.
expect 1 '^[^:]*kmeans: load_csv: [^:]*missing\.csv.: cannot open it: No such file or directory *$' "$scratch/missing.csv" --k 2
expect_file 1 'data row 4, column 1: .* not finite' '1,0\n2,0\n3,0\nnan,1\n' --k 1
