#include <weft/core/error.hpp>
#include <weft/io/csv.hpp>

#include <support/folder.hpp>

#include <string>
#include <type_traits>
#include <vector>

namespace weft::test {
namespace {

static_assert(!std::is_convertible_v<int, decltype(CsvOptions::header)>, "pandas' header=0 would mean the opposite");

class CsvWithOptions : public InFolder {
 protected:
  struct Case {
    std::string text;
    CsvOptions options;
    std::string message;
  };

  /// The values, with / between the rows, or else the message.
  std::string outcome(const std::string& text, const CsvOptions& options) const {
    try {
      const Tensor<double, 2> table = load_csv<double>(write(text), options);
      std::string values;
      for (Index i = 0; const double value : to_vector(table)) {
        if (i > 0) values += i % table.extent(1) == 0 ? '/' : ' ';
        values += testing::PrintToString(value);
        ++i;
      }
      return values;
    } catch (const Error& error) {
      return error.what();
    }
  }
};

TEST_F(CsvWithOptions, EachRefusalNamesAnOptionThatReadsTheFile) {
  const Case cases[] = {
      {"0,1\n1.5,2\n3,4\n", {.header = true}, ".header = true"},
      {"Title\n\n0;1\n1,5;2\n3;4\n", {.header = true, .skip_rows = 2}, "with .skip_rows = 2"},
      {"2019,2020 est.\n1.5,2\n3,4\n", {.header = true}, ".header = true"},
      {"1st,2nd\n1.5,2\n3,4\n", {.header = true}, ".header = true"},
      {",2019,2020\n0,1.5,2\n1,3,4\n", {.header = true}, ".header = true"},
      {"2,2,malignant,benign\n1.5,2\n3,4\n", {.skip_rows = 1}, ".skip_rows = 1"},
      {"2\n1.5,2\n3,4\n", {.skip_rows = 1}, ".skip_rows = 1"},
      {"Results of today\n1.5 2\n3 4\n", {.skip_rows = 1}, ".skip_rows = 1"},
      {"a,b\r\n\r\nkg,m\r\n1.5,2\r\n3,4\r\n", {.skip_rows = 2}, ""},
      {"a,b\rkg,m\r1.5,2\r3,4\r", {.skip_rows = 2}, ".skip_rows = 2"},
      {"a,b\n,\n1.5,2\n3,4\n", {.skip_rows = 2}, ".skip_rows = 2"},
      {"1.5:2\n3:4\n", {.delimiter = ':'}, ".delimiter"},
      {"1,5 2,0\n3,0 4,0\n", {.delimiter = ' '}, ".delimiter"},
      {"Title\n15e-1,2\n3,4\n", {.delimiter = ','}, ""},
      {"id,a,b\nx1,1.5,2\nx2,3,4\n", {.columns = {1, 2}}, ".columns"},
      {",a,b\nOslo,1.5,2\nTotal,3,4\n", {.columns = {1, 2}}, "could be a total of the others"},
      {"x1,1.5,2\nx2,3,4\n", {.columns = Range{1, 3}}, ".columns"},
      {"b,kind,a\n2,\"cat,\nbig\",1.5\n4,,3\n", {.columns = {"a", "b"}}, ".columns"},
      {"a,b,note\n1.5,2,\n3,4,checked\n", {.columns = {0, 1}}, ".columns"},
      {"1.5,2,\n3,4,checked\n", {.columns = {0, 1}}, ""},
      {"Samples,2\nname,2020,2019\nx,2,1.5\ny,4,3\n", {.columns = {"2019", "2020"}}, ""},
      {",b\n1.5,2\n3,4\n", {.columns = Range{0, 2}}, ""},
      {"2,1.5\n4,3\n", {.columns = Range{1, -1, -1}}, ""},
      {"2,7,1.5\n4,7,3\n", {.columns = std::vector<int>{2, 0}}, ""},
      {"\"a\" \"b\" \"c\"\n\"1\" 1.5 2 \"x\"\n\"2\" 3 4 \"y\"\n", {.columns = {"a", "b"}}, ".columns"},
  };
  for (const auto& [text, options, message] : cases) {
    EXPECT_THAT(outcome(text, {}), testing::HasSubstr(message)) << text;
    EXPECT_EQ(outcome(text, options), "1.5 2/3 4") << text;
  }
  EXPECT_EQ(outcome("0,1\n3,4\n", {.header = false}), "0 1/3 4");
  EXPECT_EQ(outcome("x\n1,5\n", {.delimiter = ';'}), "1.5");
  EXPECT_EQ(outcome("Title\n1,5\n", {.delimiter = ','}), "1 5");
  EXPECT_EQ(outcome("3,4,5\n", {.columns = {2, 0, 2}}), "5 3 5");
}

TEST_F(CsvWithOptions, OptionsHideNoDamage) {
  const Case cases[] = {
      {"a,b\n1,2\n", {.header = false}, "line 1, column 1: 'a' is not a number"},
      {"Title\na,b\n1,2\n", {.header = true}, "line 2, column 1: 'a' is not a number"},
      {"# a,b\n1,2\n3,4\n", {.header = true}, "this row or the comment above it"},
      {"id,a\n1,5\n# 2,6\n3,7\n", {.columns = {"a"}}, "line 3, column 1: '# 2' could begin a comment"},
      {"# 1,5\nx,6\n", {.columns = {1}}, "line 1, column 1: '# 1' could begin a comment"},
      {",2019,2020\nOslo,1,2\n", {.columns = {1, 2}}, "could be a header above row labels"},
      {"0,1\n2,3\n", {.columns = {1}}, ".header"},
      {"junk\n1,2\n3,x\n", {.skip_rows = 1}, "line 3, column 2"},
      {"1,2\n", {.skip_rows = 5}, "no rows of numbers after those that .skip_rows"},
      {"1,2\n", {.skip_rows = -1}, ".skip_rows cannot be -1"},
      {"1,2\n", {.delimiter = '\n'}, ".delimiter cannot be"},
      {"1,2\n", {.columns = {2}}, "asks for column 2, but line 1 has the columns from 0 to 1"},
      {"1,2\n", {.columns = Range{1, 3}}, "asks for range [1, 3)"},
      {"1,2\n", {.columns = {"a"}}, "no header above this row"},
      {"a,b\n1,2\n", {.columns = {"c"}}, "the header 'a,b' has no such name"},
      {"a,a\n1,2\n", {.columns = {"a"}}, "more than once"},
      {"x,1,2\ny,3\n", {.columns = {1}}, "line 2, column 3: the row is too short"},
      {"x,1\ny,z,3\n", {.columns = {1}}, "line 2, column 2: 'z' is not a number"},
      {"x,1\n7,8,3\n", {.columns = {1}}, "line 2, column 3: the row is too long"},
      {"x,NA\ny,1\n", {.columns = {1}}, "line 1, column 2: 'NA' is not a number"},
      {"x,\ny,1\n", {.columns = {1}}, "line 1, column 2: the cell is empty"},
      {"x,1\n\"y,2\n\"z,3\n", {.columns = {1}}, "line 2, column 1: '\"y,2 \"z' opens a quote"},
      {"x;1,5\ny;2,5\n", {.columns = {1}}, ".delimiter"},
  };
  for (const auto& [text, options, message] : cases)
    EXPECT_THAT(outcome(text, options), testing::HasSubstr(message)) << text;
}

TEST_F(CsvWithOptions, ARangeLeavesOutUnusedRowsAtTheEnd) {
  write("a,b\n1,2\n3,4\n,\n,\n");
  EXPECT_THAT(to_vector(load_csv<double>(path, Range{0, 2})), testing::ElementsAre(1, 2, 3, 4));
  EXPECT_THROW(load_csv<double>(path, Part{0, 2}), FileError);
}

TEST_F(CsvWithOptions, CombineWithSomeOfTheRows) {
  write("3,2,cat,dog\nid:0:1\nx:1:2\ny:3:4\nz:5:6\n");
  const CsvOptions options{.header = true, .skip_rows = 1, .delimiter = ':', .columns = {2, 1}};
  EXPECT_THAT(to_vector(load_csv<double>(path, options, Range{1, 3})), testing::ElementsAre(4, 3, 6, 5));
  EXPECT_THAT(to_vector(load_csv<double>(path, Part{0, 2}, options)), testing::ElementsAre(2, 1, 4, 3));
  EXPECT_THAT(to_vector(load_csv<float>(path, {.skip_rows = 2, .delimiter = ':', .columns = {1}}, Part{1, 2})),
              testing::ElementsAre(5));
  EXPECT_THROW(load_csv<double>(path, options, Range{0, 4}), RangeError);
}

}  // namespace
}  // namespace weft::test
