#include <weft/core/conversion.hpp>
#include <weft/core/error.hpp>
#include <weft/core/mirror.hpp>
#include <weft/core/pool.hpp>
#include <weft/io/matrix_market.hpp>

#include <gmock/gmock.h>

#include <complex>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>

namespace weft::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class MatrixMarket : public testing::Test {
 protected:
  ~MatrixMarket() override { std::filesystem::remove(path); }

  template <class T = double>
  CsrMatrix<T> load(const std::string& text) {
    std::ofstream(path, std::ios::binary) << text;
    return load_matrix_market<T>(path);
  }

  /// `text` follows "%%MatrixMarket matrix ".
  template <class T = double>
  auto dense(const std::string& text) {
    return to_vector(load<T>("%%MatrixMarket matrix " + text).to_dense());
  }

  template <class T = double>
  std::string error_of(const std::string& text) {
    try {
      return "no error, but " + testing::PrintToString(dense<T>(text));
    } catch (const FileError& error) {
      return error.what();
    }
  }

  const std::string path = testing::TempDir() + "weft_" + std::to_string(std::random_device()()) + ".mtx";
};

TEST_F(MatrixMarket, ReadsWhatPeopleSave) {
  const auto S = load(
      "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate Real General\r\n% note\r\n\r\n 2\t2  3 \r\n\r\n"
      "2 2 1.5D+02\r\n% more\r\n+1 2.0e+00 2. % why\r\n1 1 -.5");
  EXPECT_THAT(to_vector(S.to_dense()), ElementsAre(-0.5, 2, 0, 150));
  EXPECT_THAT(to_vector(S.columns()), ElementsAre(0, 1, 1));
  EXPECT_THAT(dense("coordinate real general\r1 2 1\r1 2 0,5\r"), ElementsAre(0, 0.5));
  EXPECT_THAT(dense("coordinate real general\n0 0 0\n"), testing::IsEmpty());
}

TEST_F(MatrixMarket, AddsRepeatedEntries) {
  const auto S = load("%%MatrixMarket matrix coordinate real general\n1 1 2\n1 1 2\n1 1 5\n");
  EXPECT_THAT(to_vector(S.values()), ElementsAre(7));
}

TEST_F(MatrixMarket, ExpandsEachSymmetry) {
  EXPECT_EQ(load("%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 4\n2 1 1\n").nnz(), 3);
  EXPECT_THAT(dense("coordinate real symmetric\n2 2 2\n1 1 4\n2 1 1\n"), ElementsAre(4, 1, 1, 0));
  EXPECT_THAT(dense("coordinate pattern symmetric\n2 2 1\n1 2\n"), ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(dense<int>("coordinate integer skew-symmetric\n2 2 1\n2 1 3\n"), ElementsAre(0, -3, 3, 0));
  EXPECT_THAT(dense<float>("array real general\n2 3\n1\n2\n3\n0\n5\n6\n"), ElementsAre(1, 3, 5, 2, 0, 6));
  EXPECT_THAT(dense("array integer symmetric\n2 2\n1\n2\n3\n"), ElementsAre(1, 2, 2, 3));
  EXPECT_THAT(dense("array real skew-symmetric\n3 3\n1\n2\n3\n"), ElementsAre(0, -1, -2, 1, 0, -3, 2, 3, 0));
  using C = std::complex<double>;
  EXPECT_THAT(dense<C>("array complex hermitian\n2 2\n1 0\n2 3\n4 0\n"), ElementsAre(C(1), C(2, -3), C(2, 3), C(4)));
  EXPECT_THAT(dense<C>("coordinate complex symmetric\n2 2 1\n2 1 2 3\n"), ElementsAre(C(), C(2, 3), C(2, 3), C()));
  EXPECT_THAT(dense<C>("coordinate complex skew-symmetric\n2 2 1\n2 1 2 3\n"),
              ElementsAre(C(), C(-2, -3), C(2, 3), C()));
  EXPECT_THAT(dense<C>("coordinate real general\n1 1 1\n1 1 2\n"), ElementsAre(C(2)));
  EXPECT_THAT(dense<std::int64_t>("array integer general\n1 1\n9007199254740993\n"), ElementsAre(9007199254740993));
}

TEST_F(MatrixMarket, NeverRoundsAnInteger) {
  const auto one = [](const char* value) { return "array integer general\n1 1\n"s + value + "\n"; };
  for (const char* inexact : {"18446744073709551613", "-9223372036854775809", "9007199254740993.0", "1e23"})
    EXPECT_THAT(error_of(one(inexact)), HasSubstr("an integer that double does not have"));
  EXPECT_THAT(error_of<std::complex<float>>(one("1.6777217e7")), HasSubstr("an integer that float does not have"));
  for (const char* fraction : {"1.00000000000000000001", "1e-5000", "inf", "nan"}) {
    EXPECT_THAT(error_of(one(fraction)), HasSubstr("is not an integer"));
    EXPECT_THAT(error_of<std::int64_t>(one(fraction)), HasSubstr("is not an integer"));
  }
  EXPECT_THAT(dense(one("18446744073709551616")), ElementsAre(0x1p64));
  EXPECT_THAT(dense(one("-1D+22")), ElementsAre(-1e22));
  EXPECT_THAT(dense<std::int64_t>(one("-9007199254740993.0")), ElementsAre(-9007199254740993));
  EXPECT_THAT(dense<std::uint64_t>(one("+18446744073709551615")), ElementsAre(18446744073709551615U));
  for (const char* outside : {"18446744073709551616", "-1"})
    EXPECT_THAT(error_of<std::uint64_t>(one(outside)), HasSubstr("not an integer that the type can hold"));
  EXPECT_THAT(error_of<std::uint64_t>("array integer skew-symmetric\n2 2\n3\n"), HasSubstr("the negative of '3'"));
  EXPECT_THAT(dense("array real general\n2 1\n1e-5000\n2\n"), ElementsAre(0, 2));
}

/// A figure of /proc/self/status.
Index process_kibibytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != key;) {
  }
  Index kibibytes = 0;
  status >> kibibytes;
  return kibibytes;
}

TEST_F(MatrixMarket, EmptyRowsTakeLittleMoreThanTheirOffsets) {
  constexpr Index rows = 10000000, offset_kibibytes = rows * Index{sizeof(Index)} / 1024;
  for (const char* entries : {"0\n", "2\n1 2 1\n1 1 1\n"}) {
    std::ofstream(path) << "%%MatrixMarket matrix coordinate real general\n" << rows << " 2 " << entries;
    release_pool();
    if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush) || process_kibibytes("VmHWM:") == 0)
      GTEST_SKIP() << "The system cannot start its record of the peak anew.";
    const Index before = process_kibibytes("VmHWM:");
    EXPECT_EQ((load_matrix_market<double, std::int32_t, Kokkos::HostSpace>(path).extent(0)), rows);
    const Index copies = detail::default_mirror() == Mirror::separate ? 2 : 1;
    EXPECT_LT(process_kibibytes("VmHWM:") - before, copies * offset_kibibytes + offset_kibibytes / 2) << entries;
  }
}

TEST_F(MatrixMarket, NamesTheLineOfAFault) {
  const std::string general = "coordinate real general\n";
  const std::pair<std::string, const char*> cases[] = {
      {"coordinate real\n", "line 1, column 4: the line is too short"},
      {"sparse real general\n", "line 1, column 3: 'sparse' is not coordinate or array"},
      {"coordinate complex general\n", "line 1, column 4: the values are complex"},
      {"array pattern general\n", "cannot be a pattern"},
      {general + "% only\n", "the file ends before its line of sizes"},
      {general + "2 2\n", "line 2, column 2: the line is too short"},
      {general + "2 -2 0\n", "line 2, column 2: '-2' is not a possible size"},
      {general + "2 4294967296 0\n", "line 2, column 2: 32-bit indices"},
      {general + "2 2 99999999999999\n1 1 1\n",
       "line 3, column 1: the file ends after 1 of the 99999999999999 entries"},
      {general + "2 2 1\n1 1 1\n2 2 1\n", "line 4, column 1: the file goes on"},
      {general + "2 2 1\n\n0 1 1\n", "line 4, column 1: '0' is not a row from 1 to 2"},
      {general + "2 2 1\n1 1.5 1\n", "line 3, column 2: '1.5' is not a column"},
      {general + "2 2 1\n1 18446744073709551617 1\n", "line 3, column 2: '18446744073709551617' is not a column"},
      {general + "2 2 1\n1 1\n", "line 3, column 2: the line is too short"},
      {general + "2 2 1\n1 1 1 2\n", "line 3, column 4: '2' is too much"},
      {general + "2 2 1\n1 1 one\n", "line 3, column 3: 'one' is not a number"},
      {general + "2 2 1\n1 1 1e999\n", "out of the range of double"},
      {general + "2 2 1\n1 1 1,234\n", "thousands separator"},
      {"coordinate integer general\n1 1 1\n1 1 0.5\n", "line 3, column 3: '0.5' is not an integer"},
      {"coordinate real symmetric\n2 3 0\n", "must be square"},
      {"coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n",
       "line 4, column 1: a file with a symmetry lists one triangle"},
      {"coordinate real skew-symmetric\n1 1 1\n1 1 1\n", "line 3, column 3: the diagonal"},
      {"array real general\n2 2\n1 2\n3 4\n", "line 3, column 2: '2' is too much"},
      {"array real general\n9999999999999 999999999\n", "line 2"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(error_of(text), HasSubstr(message));
  EXPECT_THAT(error_of<int>(general + "1 1 1\n1 1 3000000000\n"), HasSubstr("not an integer that the type can hold"));
  EXPECT_THAT(error_of<std::complex<float>>("array complex hermitian\n1 1\n1 2\n"),
              HasSubstr("line 3, column 2: the diagonal"));
  EXPECT_THAT([&] { load("2 2 0\n"); },
              testing::ThrowsMessage<FileError>(HasSubstr("line 1, column 1: a Matrix Market file begins")));
  EXPECT_THROW(load("\n \n"), FileError);
}

TEST_F(MatrixMarket, SavingChecksAPatternThatWasWritten) {
  const Buffer<Index> offsets("offsets", {0, 1, 2});
  const CsrMatrix<double> S("S", 2, 2, offsets, Buffer<int>("columns", {0, 1}), Buffer<double>("values", {1, 2}));
  assign(offsets, 0);
  EXPECT_THROW(save_matrix_market(path, S), RangeError);
  EXPECT_FALSE(std::filesystem::exists(path));
}

}  // namespace
}  // namespace weft::test
