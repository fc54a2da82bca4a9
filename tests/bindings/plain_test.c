/* An application in C alone, which never starts Kokkos. */
#include <kernels.h>

#include <stdio.h>
#include <string.h>

#define CHECK(condition) \
  if (!(condition)) return printf("line %d failed; the last error is: %s\n", __LINE__, weft_last_error()), 1

int main(void) {
  double x[13][5], y[13][5], expected[13][5];
  FILE* const file = fopen("standardised.bin", "rb");
  CHECK(file != NULL && fread(expected, sizeof expected, 1, file) == 1 && fclose(file) == 0);
  for (int i = 0; i < 13; ++i) {
    for (int j = 0; j < 5; ++j) x[i][j] = (7 * i + 3 * j * j) % 11 / 4.0;
  }

  int64_t shape[] = {13, 5};
  const DLTensor argument = {x, {kDLCPU, 0}, 2, {kDLFloat, 64, 1}, shape, NULL, 0};
  DLTensor result = argument;
  result.data = y;
  CHECK(standardise(&result, &argument, 1e-5) == WEFT_SUCCESS);
  for (int i = 0; i < 13; ++i) {
    for (int j = 0; j < 5; ++j) CHECK(y[i][j] == expected[i][j]);
  }
#ifdef MPI_VERSION
  double sum = 0;
  DLTensor total = {&sum, {kDLCPU, 0}, 0, {kDLFloat, 64, 1}, NULL, NULL, 0};
  CHECK(centre(&result, &total, &argument, MPI_COMM_WORLD) == WEFT_ERROR && strstr(weft_last_error(), "MPI_Init"));
#endif

  CHECK(weft_initialize() == WEFT_SUCCESS && weft_finalize() == WEFT_SUCCESS && weft_finalize() == WEFT_SUCCESS);
  CHECK(standardise(&result, &argument, 1e-5) == WEFT_ERROR && strstr(weft_last_error(), "finalized"));
  return 0;
}
