#!/usr/bin/env bash
source "$(dirname "${BASH_SOURCE[0]}")/expect.sh"

# With a cell for each species, one step leaves 3/8, 3/4 and -1/8, which become 1/3, 2/3 and 0.
expect 0 '^least fraction 0 .* purity 0\.555555555556$' 9 1
# NumPy gives this purity for the same steps.
expect 0 '^least fraction 0 worst sum off by (0\.0e\+00|.\..e-16) purity 0\.974926243240$'
expect 1 "CELLS must be an integer .*'0'" 0 1
