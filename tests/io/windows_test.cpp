// Files that take many reads: what lies across two of them, and what happens to the file between them.
#include <weft/core/error.hpp>
#include <weft/io/csv.hpp>
#include <weft/io/matrix_market.hpp>
#include <weft/io/npy.hpp>

#include <io/encoded.hpp>
#include <support/folder.hpp>

#include <sys/uio.h>
#include <unistd.h>

#include <chrono>
#include <functional>
#include <numeric>
#include <utility>

namespace {
std::function<void()> after_a_long_read;

ssize_t read_and_act(int file, void* bytes, size_t count, off_t offset) {
  const iovec piece{bytes, count};
  const ssize_t result = preadv(file, &piece, 1, offset);
  if (count > 10000 && after_a_long_read) std::exchange(after_a_long_read, nullptr)();
  return result;
}
}  // namespace

// The readers call these in place of the C library's, which lets a test act at a known moment. The second is what
// _FORTIFY_SOURCE may turn the first into, and some systems define that by default.
extern "C" ssize_t pread(int file, void* bytes, size_t count, off_t offset) {
  return read_and_act(file, bytes, count, offset);
}
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" ssize_t __pread_chk(int file, void* bytes, size_t count, off_t offset, size_t) {
  return read_and_act(file, bytes, count, offset);
}

namespace weft::test {
namespace {

class ManyReads : public InFolder {
 protected:
  static constexpr int rows = 60000;

  static std::string repeated(const std::string& piece, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += piece;
    return text;
  }

  /// The file holds the numbers from 0 up, one a row.
  void expect_every_row() const {
    std::vector<double> numbers(rows);
    std::iota(numbers.begin(), numbers.end(), 0);
    EXPECT_TRUE(to_vector(load_csv<double>(path)) == numbers);
    numbers.erase(numbers.begin(), numbers.begin() + rows / 2);
    EXPECT_TRUE(to_vector(load_csv<double>(path, Part{1, 2})) == numbers);
  }

  void expect_each_reader_to_notice(const std::function<void()>& change, const char* cause) const {
    const Tensor<double, 2> x("x", rows, 10);
    const auto expect_refusal = [&](const std::function<void()>& load) {
      std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - std::chrono::hours(1));
      after_a_long_read = change;
      EXPECT_THAT(load, testing::ThrowsMessage<FileError>(testing::HasSubstr(cause)));
      after_a_long_read = nullptr;
    };
    save_csv(path, x);
    expect_refusal([&] { load_csv<double>(path); });
    save_csv(path, x);
    expect_refusal([&] { load_csv<double>(path, Part{0, 2}); });
    save_matrix_market(path, x);
    expect_refusal([&] { load_matrix_market<double>(path); });
    save_npy(path, x);
    expect_refusal([&] { load_npy<float, 2>(path); });
  }
};

TEST_F(ManyReads, AFileThatIsShortenedIsAnError) {
  expect_each_reader_to_notice([&] { std::filesystem::resize_file(path, 1000); }, "became shorter while it was read");
}

TEST_F(ManyReads, AFileThatIsWrittenAgainIsAnError) {
  expect_each_reader_to_notice([&] { write(contents()); }, "changed while it was read");
}

TEST_F(ManyReads, QuotesAndCharactersLieAcrossWindows) {
  std::u16string text = u"\uFEFF,x\r\n";
  for (int i = 0; i < rows; ++i) {
    const std::string number = std::to_string(i);
    text += u"\"\U0001F600\r\n\U0001F600\r\n\U0001F600\"," + std::u16string(number.begin(), number.end()) + u"\r\n";
  }
  write(encoded<char16_t>(text, false));
  expect_every_row();
  write(encoded<char16_t>(text + u"last,x", true));
  EXPECT_THAT([&] { load_csv<double>(path); },
              testing::ThrowsMessage<FileError>(testing::HasSubstr("line 180002, column 2")));
}

TEST_F(ManyReads, TheTopOfATableMayBeLongerThanAWindow) {
  std::string text = repeated("# a comment; 1;2\r", 40000) + "x" + std::string(600000, 'x') + "\r";
  for (int i = 0; i < rows; ++i) text += std::to_string(i) + ".0\r";
  write(text);
  expect_every_row();
  EXPECT_THAT(to_vector(load_csv<double>(path, {.skip_rows = 40000 + rows})), testing::ElementsAre(rows - 1));
}

TEST_F(ManyReads, WhatAnEarlierWindowHeldIsRemembered) {
  const auto refuses = [](const char* cause) { return testing::ThrowsMessage<FileError>(testing::HasSubstr(cause)); };
  const auto table = [&] { load_csv<double>(path); };
  write("1,2\n,\n" + repeated("# a comment\n", rows) + "3,4\n");
  EXPECT_THAT(table, refuses("line 2, column 1: all cells of the row are empty"));
  write("1,5;2\n" + repeated("10000;20000\n", rows) + "1.5;2\n");
  EXPECT_THAT(table, refuses("line 60002, column 1: '1.5' and '1,5' on line 1 disagree"));
  write("%%MatrixMarket matrix array real general\n" + repeated("% a comment\n", rows) + "2 1\n1\nx\n");
  EXPECT_THAT([&] { load_matrix_market<double>(path); }, refuses("line 60004, column 1: 'x' is not a number"));
}

}  // namespace
}  // namespace weft::test
