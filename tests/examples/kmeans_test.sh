#!/usr/bin/env bash
source "$(dirname "${BASH_SOURCE[0]}")/expect.sh"

# scikit-learn's answer is 1167859.38401.
expect 0 'changed 0 inertia 1167859\.38401$' "$digits" --k 10
expect 0 'inertia 1167859\.38401$' --k 10 "$digits"
expect 0 'inertia 1167859\.38401$' "$indexed_digits" --k 10

# The clusters are {0, 2} and {10, 14}, also far from the origin.
expect_file 0 'inertia 10\.0000000000$' '0,0\n2,0\n10,0\n14,0\n' --k 2
expect_file 0 'inertia 10\.0000000000$' '1000000000000,0\n1000000000002,0\n1000000000010,0\n1000000000014,0\n' --k 2
# The 1 is as near to 0 as to 2, and goes to the first: {0, 1} and {2, 2}.
expect_file 0 'inertia 0\.500000000000$' '0,0\n2,0\n1,0\n2,0\n' --k 2
# The second of two equal centres has no rows at first, and keeps its place.
expect_file 0 'inertia 0\.00000000000$' '5,0\n5,0\n8,0\n' --k 2

expect 0 '^usage: kmeans FILE --k K' --help
expect 1 'expected a file and --k K.*usage:' "$digits"
expect 1 "K must be an integer .*'ten'" "$digits" --k ten
expect 1 'missing\.csv.*No such file' "$scratch/missing.csv" --k 2
expect_file 1 '--k is 3, but the file has 2 rows' '1,0\n2,0\n' --k 3
expect_file 1 'data row 2, column 1: .* not finite' '1,0\nnan,1\n' --k 1

# The centres are 1 and 12, in each format, and each can be read again.
for format in csv npy mtx; do
  expect_file 0 'inertia 10\.0+$' '0,5,0\n2,5,0\n10,5,0\n14,5,0\n' --k 2 --output "$scratch/centres.$format"
  expect 0 'inertia 60\.50+$' "$scratch/centres.$format" --k 1
done
expect_saved "$scratch/centres.csv" '^1,5 12,5 $'
expect 1 "must end in \.csv, \.npy or \.mtx, unlike 'centres\.txt'" "$digits" --k 2 --output centres.txt
expect 1 'cannot create it' "$digits" --k 2 --output "$scratch/missing/centres.csv"
