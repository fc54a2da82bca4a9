// The lines of a Matrix Market file, and what its first two say.
#pragma once

#include <weft/io/detail/text/text_file.hpp>

#include <array>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace weft::detail {

/// A position in the file, with the words of the line that was read last.
class MarketLines {
 public:
  explicit MarketLines(TextFile& file) : file_(file), rest_(file.start_at(1)), words_{rest_} {}

  /// Reads the next line that is not blank, nor unless `comments_too` a comment. False if there is none.
  bool read(bool comments_too = false);

  std::string_view operator[](int word) const { return words_[word]; }

  /// Throws unless the line has that many words. `form` says what they are.
  void expect(int words, const char* form) const;

  /// A word as an integer, however it is spelled, if it is one that the type has.
  template <std::integral I = Index>
  std::optional<I> integer(int word) const;

  /// The same, or else 0. It is quick for the usual spelling of an index: digits alone, and too few to overflow.
  Index integer_or_zero(int word) const {
    Index value = 0;
    for (const char c : words_[word]) {
      if (c < '0' || c > '9' || value > Index{1} << 56) return integer(word).value_or(0);
      value = 10 * value + (c - '0');
    }
    return value;
  }

  [[noreturn]] void fail(int word, const std::string& cause) const { file_.fail(words_[word], word, cause); }

 private:
  static constexpr int most_words = 6;

  bool read_in_window(bool comments_too);

  TextFile& file_;
  std::string_view rest_;
  std::array<std::string_view, most_words> words_;
  int count_ = 0;
};

struct MarketHeader {
  enum class Field { real, integer, complex, pattern };
  enum class Symmetry { general, symmetric, skew, hermitian };

  bool is_array = false;
  Field field{};
  Symmetry symmetry{};
  Index rows = 0, cols = 0, entries = 0;  // the last as many as the file lists
};

/// Reads up to the line of sizes. Throws for a complex file unless `takes_complex`.
MarketHeader read_market_header(MarketLines& lines, bool takes_complex);

}  // namespace weft::detail
