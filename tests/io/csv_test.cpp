#include <weft/core/error.hpp>
#include <weft/io/csv.hpp>

#include <io/encoded.hpp>

#include <gmock/gmock.h>

#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace {

using namespace std::literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using weft::test::encoded;
using Rows = std::vector<std::vector<double>>;

template <class T>
Rows load_path(const std::string& path) {
  const weft::Tensor<T, 2> tensor = weft::load_csv<T>(path);
  const auto view = tensor.host_read();
  Rows rows(view.extent(0));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < view.extent(1); ++j) rows[i].push_back(view(i, j));
  }
  return rows;
}

template <class T = double>
std::string error_of_path(const std::string& path) {
  try {
    return "no error, but " + testing::PrintToString(load_path<T>(path));
  } catch (const weft::FileError& error) {
    return error.what();
  }
}

class Csv : public testing::Test {
 protected:
  ~Csv() override { std::filesystem::remove(path); }

  const std::string& save(const std::string& text) {
    std::ofstream(path, std::ios::binary) << text;
    return path;
  }

  template <class T = double>
  Rows load(const std::string& text) {
    return load_path<T>(save(text));
  }

  template <class T = double>
  std::string error_of(const std::string& text) {
    return error_of_path<T>(save(text));
  }

  const std::string path = testing::TempDir() + "weft_" + std::to_string(std::random_device()()) + ".csv";
};

TEST_F(Csv, EveryWayOfSavingATableGivesItsNumbers) {
  const Rows clean{{1.5, -2, 3}, {4, 5.25, 6000}};
  const std::vector<std::string> texts{
      "1.5,-2,3\n4,5.25,6000\n",
      "a,b,c\n1.5,-2,3\n4,5.25,6000",
      "\xEF\xBB\xBF"s + "1.5,-2,3\r\n4,5.25,6000\r\n\x1A",
      "a,b,c\r1.5,-2,3\r4,5.25,6000\r",
      "a,b,c\r\r\n1.5,-2,3\r\r\n4,5.25,6000\r\r\n",
      encoded(u"\uFEFFa\tb\t\u00B5\r\n1.5\t\u22122\t3\r\n4\t5.25\t6000\r\n"sv, false),
      encoded(u"\uFEFF1.5,-2,3\n4,5.25,6000\n"sv, true),
      "\"a,1\",\"b \"\"2\"\"\",\"c\n3\"\n\"1.5\",\"-2\",\"3\"\n\"4\", \"5.25\" ,\"6000\"\n",
      "a;b;c\n1,5;-2;3\n4;5,25;6000\n",
      "1,5;-2;3\n4;5,25;6.000,0\n",
      "sep=;\n1.5;-2;3\n4;5.25;6'000\n",
      "\"1,5\",-2,3\n4,\"5,25\",6000\n",
      "a, in m\tb\tc\n1,5\t-2\t3\n4\t5,25\t6 000\n",
      "a|b|c\n1.5|-2|3\n4|5.25|6000\n",
      "# first column, second, third\n  1.5   -2  3 \n  4   5.25  6000\n",
      " 1.5 , -2 ,\xC2\xA0+3\n4.,525e-2,6D+03\n",
      "\n\n,,\na,b,c\n\n1.5,-2,3\n  \n\n# checked, 7, 8\n##too, 9\n4,5.25,6000\n# 7,8,9\n\n",
      ",a,b,c\nx,1.5,-2,3\n# checked, by, me, twice\n# 7, 8\n####\n\"# of cars\",4,5.25,6000\n# end",
      ",2020,2021,2022\nOslo,1.5,-2,3\nLima,4,5.25,6000\n",
      ",label,0,1\n0,1.5,-2,3\n1,4,5.25,6000\n",
      "a,b,c,\n1.5,-2,3,\n4,5.25,6000,\n",
      ",a,b,c\n0,1.5,-2,3\n1,4,5.25,6000\n",
      ",0,1,2\n0,1.5,-2,3\n1,4,5.25,6000\n",
      ",0,1,label\n7,1.5,-2,3\n9,4,5.25,6000\n",
      ",a,2nd,c\n\"Smith, J\",1.5,-2,3\n2024-01-31,4,5.25,6000\n",
      ",,a,b,c\nx,0,1.5,-2,3\nx,1,4,5.25,6000\n",
      ",a,b,c\n,1.5,-2,3\n,4,5.25,6000\n",
      "Run 7\n\n\t0\t1\t2\nleft\t1.5\t-2\t3\n8\t4\t5.25\t6000\n",
      "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3\n\"2\",4,5.25,6000\n",
      "\"\";\"V1\";\"V2\";\"V3\"\n\"1.1\";1,5;-2;3\n\"b\";4;5,25;6000\n",
      "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 -2 3\n\"2\" 4 5.25 6000\n",
      "\"V1\",\"V2\",\"V3\"\n\"Mazda RX4\",1.5,-2,3\n\"Valiant\",4,5.25,6000\n",
      "\xCE\xB8\x31,\xCE\xB8\x32,\xCE\xB8\x33\n1.5,-2,3\n4,5.25,6000\n",
      "########\n# notes\n########\n1.5 -2 3\n## 1 2 3\n4 5.25 6000\n",
      "Results,,\n,,\n1.5,-2,3\n4,5.25,6000\n",
      encoded(U"\uFEFF\U0001F600,b,c\n1.5,\u22122,3\n4,5.25,6000\n"sv, false),
      encoded(U"\uFEFF1.5,-2,3\n4,5.25,6000\n"sv, true),
      "Results of run 7\n1.5,-2,3\n4,5.25,6000\n",
      "2024 results,,\nSamples,2,\na,b,c\n1.5,-2,3\n4,5.25,6000\n",
      "Length, mass, and price\n\na,b,c\n1.5,-2,3\n4,5.25,6000\n",
      "Gr\xF6\xDF\x65;b;c\n1,5;-2;3\n4;5,25;6000\n",
  };
  for (const auto& text : texts) EXPECT_EQ(load(text), clean) << text;
}

TEST_F(Csv, NarrowTables) {
  EXPECT_EQ(load("7"), (Rows{{7}}));
  EXPECT_EQ(load("x\n1.5\n2\n"), (Rows{{1.5}, {2}}));
  EXPECT_EQ(load("x\n\"1,5\"\n2\n"), (Rows{{1.5}, {2}}));
  EXPECT_EQ(load("x,y\n1,5\n"), (Rows{{1, 5}}));
  EXPECT_EQ(load("1,5\n2,5\n"), (Rows{{1, 5}, {2, 5}}));
  EXPECT_EQ(load("x,y\n1 234,5 678\n"), (Rows{{1234, 5678}}));
  EXPECT_EQ(load(",0\n0,1.5\n1,2\n"), (Rows{{1.5}, {2}}));
  EXPECT_EQ(load("0\n1\n"), (Rows{{0}, {1}}));
  EXPECT_EQ(load("\n1\r\r\n# note\n3\n\n \n"), (Rows{{1}, {3}}));
  EXPECT_EQ(load("x,y\n0,1\n"), (Rows{{0, 1}}));
  EXPECT_EQ(load("1, 5, 2\n"), (Rows{{1, 5, 2}}));
  EXPECT_EQ(load("1,5;2,5\n"), (Rows{{1.5, 2.5}}));
  EXPECT_EQ(load("1,234;5,678\n"), (Rows{{1.234, 5.678}}));
  EXPECT_EQ(load("1.234;0.678\n"), (Rows{{1.234, 0.678}}));
}

TEST_F(Csv, DamageIsReportedWithLineColumnAndCause) {
  const std::vector<std::array<std::string, 3>> cases{
      {"a,b,c\n1,2,3\n4,5\n", "line 3, column 3", "too short: it has 2 values, but line 1 has 3"},
      {"a,b,c\n1,2\n4,5\n", "line 2, column 3", "too short"},
      {"a,b,c\n1,2,\n4,5,6\n", "line 2, column 3", "too short"},
      {"a,b,c\n1\n4,5,6\n", "line 2, column 2", "too short"},
      {"1,2\n3,4,5\n", "line 2, column 3", "too long: it has 3 values, but line 1 has 2"},
      {"a,b\n1,5,2,5\n", "line 2, column 3", "too long"},
      {"1,2,3\r\n\r\n4,,6\r\n", "line 3, column 2", "empty"},
      {"1\t\t3\n4\t5\t6\n", "line 1, column 2", "empty"},
      {"x\n1\n\"\"\n2\n", "line 3, column 1", "empty"},
      {"a,b\n2,0\n,\n0,3\n", "line 3, column 1", "all cells of the row are empty"},
      {"2;0\n\n\"\";\"\"\n\n0;3\n", "line 3, column 1", "all cells of the row are empty"},
      {"2,0\n####,1\n0,3\n", "line 2, column 1", "'####' is not a number"},
      {"1,2\r3,four\r", "line 2, column 2", "'four' is not a number"},
      {"1,two\n3,4\n", "line 1, column 2", "'two' is not a number"},
      {"one,2\n3,4\n", "line 1, column 1", "'one' is not a number"},
      {"a,b\none,2\n3,4\n", "line 2, column 1", "'one' is not a number"},
      {"a,b\none,two\n3,4\n", "line 2, column 1", "'one' is not a number"},
      {"a,b\nlost\n3,4\n", "line 2, column 1", "'lost' is not a number"},
      {"x\none\n2\n", "line 2, column 1", "'one' is not a number"},
      {"NA,NA\n3,4\n", "line 1, column 1", "'NA' is not a number"},
      {"1.2.3\n4\n", "line 1, column 1", "'1.2.3' is not a number"},
      {"1,2\n#N/A,4\n", "line 2, column 1", "'#N/A' is not a number"},
      {"a;b;kind\n1;2;cat\n3;4;dog\n", "line 2, column 3", "'cat' is not a number"},
      {"a,b\n1,2\na,b\n3,4\n", "line 3, column 1", "'a' is not a number"},
      {"\"a\nb\",c\n1,2\n\"3,4\n5,6\n", "line 4, column 1", "'\"3' is not a number"},
      {"1,2\n3,4 5\n", "line 2, column 2", "'4 5' is not a number"},
      {"1,2\n3,+-4\n", "line 2, column 2", "'+-4' is not a number"},
      {"1,2\n3,0x10\n", "line 2, column 2", "'0x10' is not a number"},
      {"1,2\n3,1e999\n", "line 2, column 2", "out of the range of double"},
      {"1,5;2\n3;1.250\n", "line 2, column 2", "'1.250' and '1,5' on line 1 disagree"},
      {"7,\"1,234\"\n8,\"12,500\"\n", "line 1, column 2", "thousands separator"},
      {"7;1.234\n8;12.500\n", "line 1, column 2", "thousands separator"},
      {"x\n1,5\n2,5\n", "line 2, column 1", "'1,5' could be one number or 2"},
      {"a b c\n1  3.0\n4 5.0\n", "line 2, column 3", "too short"},
      {"a b\n0 1.5 2.5\n", "line 2, column 3", "too long"},
      {"a\n1\n####\n3\n", "line 3, column 1", "'####' is not a number"},
      {"##\r\n3\r\n", "line 1, column 1", "'##' is not a number"},
      {"a b\n#### 2\n3 4\n", "line 2, column 1", "'####' is not a number"},
      {"1,2\n#### ,####\n", "line 2, column 1", "'####' is not a number"},
      {"\u20131.5,\u20132\n3,4\n", "line 1, column 1", "is not a number"},
      {"\x96"
       "1.5,\x96"
       "2\n3,4\n",
       "line 1, column 1", "is not a number"},
      {"\u20AC1.5,\u00A32\n3,4\n", "line 1, column 1", "is not a number"},
      {"\uFF11,\uFF12\n3,4\n", "line 1, column 1", "is not a number"},
      {"1.5abc,2x\n3,4\n", "line 1, column 1", "'1.5abc' is not a number"},
      {"12 apples\n3,4\n", "line 1, column 1", "'12 apples' is not a number"},
      {"0,1,2\n1.5,2.5,3.5\n", "line 1, column 1", ".header"},
      {"Title\n\n\"0\";\"1\"\n1,5;2,5\n", "line 3, column 1", ".header"},
      {",2.5,3\n1,2,3\n", "line 1, column 1", "empty"},
      {",2020,2021\n0,1.5,2\n", "line 1, column 1", "could be a header above row labels, or a row of data"},
      {",a,b\nx,1,2\n# of cars,3,4\nz,5,6\n", "line 3, column 1", "could begin a comment or label a row"},
      {",a,b\n##y,3,4\nz,5,6\n", "line 2, column 1", "could begin a comment or label a row"},
      {",a,b\nx,1,2\n# of cars,,NA\n\n", "line 3, column 1", "could begin a comment or label a row"},
      {"a,b\n1,2\n,\n", "line 3, column 1", "all cells of the row are empty"},
      {"a\n1\n\n3\n", "line 3, column 1", "a blank line could be a missing value"},
      {"a\r\n\r\n3\r\n", "line 2, column 1", "a blank line could be a missing value"},
      {"a\n1\n\"\"\n", "line 3, column 1", "empty"},
      {",0,1\n,2,3\n", "line 1, column 1", "empty"},
      {",a,b\nx,1,\ny,2,3\n", "line 2, column 3", "too short"},
      {",a\n\"x,1\n\"y,2\nz,3\n", "line 2, column 1", "opens a quote"},
      {",a\nw,0\n\"x,1\n\"y,2\n", "line 3, column 1", "opens a quote"},
      {"a,b\n,\n1,2\n", "line 2, column 1", "all cells of the row are empty"},
      {",\n1,2\n", "line 1, column 1", "all cells of the row are empty"},
      {"1,5 200,5\n", "line 1, column 1", "split at commas or at spaces"},
      {"x\n1,234,567\n", "line 2, column 1", "could be one number or 3"},
  };
  for (const auto& [text, place, cause] : cases) {
    EXPECT_THAT(error_of(text), AllOf(StartsWith("load_csv: '" + path + "', " + place + ": "), HasSubstr(cause)))
        << text;
  }
}

TEST_F(Csv, FilesWithNoTable) {
  EXPECT_THAT(error_of_path(path), AllOf(HasSubstr(path), HasSubstr("cannot open")));
  EXPECT_THAT(error_of_path(testing::TempDir()), HasSubstr("is a directory"));
  EXPECT_THAT(error_of(""), HasSubstr("is empty"));
  EXPECT_THAT(error_of("\n \n"), HasSubstr("no rows of numbers"));
  EXPECT_THAT(error_of("a,b\n"), HasSubstr("no rows of numbers"));
  EXPECT_THAT(error_of("\xFF\xFE\x31\0\x32"s), HasSubstr("ends in the middle of a UTF-16LE character"));
  EXPECT_THAT(error_of("\xFE\xFF\xDC\0\0\x31"s), HasSubstr("is not the UTF-16BE that its byte-order mark names"));
  EXPECT_THAT(error_of("PK\3\4\0\0"s), HasSubstr("is not text"));
}

TEST_F(Csv, EndsOfTheRange) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(load("inf,-Infinity,1e-400,5e-324\n"), (Rows{{infinity, -infinity, 0, 0x1p-1074}}));
  EXPECT_EQ(load("1e-5000,12.5D-99999999999999999999,0." + std::string(6000, '0') + "1e9\n"), (Rows{{0, 0, 0}}));
  EXPECT_TRUE(std::signbit(load<float>("-1e-5000\n")[0][0]));
  EXPECT_THAT(error_of("1" + std::string(6000, '0') + "e-9\n"), HasSubstr("out of the range of double"));
  EXPECT_TRUE(std::isnan(load("NaN,1\n2,3\n")[0][0]));
  EXPECT_TRUE(std::signbit(load("-0\n")[0][0]));
  EXPECT_EQ(load<float>("1e-60,16777217,3e38\n"), (Rows{{0, 16777216, 3e38F}}));
  EXPECT_THAT(error_of<float>("1,4e38\n"), HasSubstr("'4e38' is out of the range of float"));
}

// The text is just above the midpoint of two floats, and rounds to that midpoint in double.
TEST_F(Csv, FloatsAreRoundedOnce) { EXPECT_EQ(load<float>("1.00000005960464477540\n"), (Rows{{1 + 0x1p-23}})); }

TEST_F(Csv, EveryDigitSurvives) {
  std::mt19937_64 random(1);
  Rows rows(1001, std::vector<double>(7));
  std::string text;
  for (auto& row : rows) {
    for (double& value : row) {
      value = std::ldexp(std::normal_distribution<>()(random), static_cast<int>(random() % 200) - 100);
      std::array<char, 32> digits{};
      text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr) += ',';
    }
    text.back() = '\n';
  }
  EXPECT_EQ(load(text), rows);
}

TEST_F(Csv, LoadsIntoTheMemorySpaceAskedFor) {
  const weft::Tensor<float, 2, Kokkos::HostSpace> t = weft::load_csv<float, Kokkos::HostSpace>(save("1,2\n3,4\n"));
  EXPECT_EQ(t.device_read<Kokkos::LayoutRight>()(1, 0), 3);
}

}  // namespace
