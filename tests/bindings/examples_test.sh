#!/usr/bin/env bash
# Installs weft, and builds and runs an example outside the checkout: examples_test.sh fortran|python BUILD_DIRECTORY PYTHON
set -euo pipefail
example=$1 build=$2 python=$3
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cmake --install "$build" --prefix first >/dev/null
mv first "second place"
export CMAKE_PREFIX_PATH="$scratch/second place:${CMAKE_PREFIX_PATH:-}"
mkdir repository
cp -r "$root/examples" repository

if [[ $example == fortran ]]; then
  cmake -S repository/examples/fortran -B built
  cmake --build built --parallel "$(nproc)"
  built/column 7 11 5 | tee printed
  # As for the driver in C++.
  grep -qx 'mean 271\.038961039 K  greatest contrast 18\.807006682 K' printed
  grep -qx 'fitted scale 1\.000000000 in [0-9] iterations' printed
  if built/column none 2>printed; then exit 1; fi
  grep -q usage printed
  exit
fi

git -C repository init -q
git -C repository add .
git -C repository -c user.name=test -c user.email=test@localhost commit -qm examples
for source in ./repository/examples/python "git+file://$scratch/repository#subdirectory=examples/python"; do
  "$python" -m pip install -q --disable-pip-version-check --no-cache-dir --no-deps --target installed "$source"
  test -s installed/calibration/kernels.pyi
  PYTHONPATH=installed "$python" -m calibration | tee printed
  grep -q '^amplitude 2\.500000  rate 1\.300000  offset 0\.400000' printed
  rm -r installed
done
