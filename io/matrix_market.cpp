#include <weft/io/matrix_market.hpp>

#include <weft/core/error.hpp>
#include <weft/io/detail/text/decimal_mark.hpp>
#include <weft/io/detail/text/matrix_market_lines.hpp>
#include <weft/io/detail/text/number.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <new>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

/// The entries of a file, with those that its symmetry implies. A value is one `Real`, or two if it is complex.
template <class Real>
class MarketEntries {
  using Field = MarketHeader::Field;
  using Symmetry = MarketHeader::Symmetry;

 public:
  MarketEntries(TextFile& file, const CsrType& type, const RowChoice& choice)
      : file_(file),
        type_(type),
        lines_(file),
        mark_(file),
        header_(read_market_header(lines_, holds_complex(type.element))),
        kept_(choice.of(header_.rows, file.subject())) {
    if (type.column_size == 4 && header_.cols - 1 > std::numeric_limits<std::int32_t>::max())
      lines_.fail(1, "32-bit indices cannot name so many columns, so ask for std::int64_t");
    // The text, not the header, bounds what is reserved.
    const Index listed = std::min(header_.entries, file.bytes() / 4);
    const Index kept_rows = kept_.end - kept_.begin;
    const Index room = (header_.symmetry == Symmetry::general ? listed : 2 * listed) /
                       (header_.rows / std::max<Index>(kept_rows, 1) + (kept_rows == 0 ? 1 : 0));
    file.require_room(kept_rows, type.offset_size);
    file.require_room(room, 2 * Index{sizeof(Index)} + type.value_size);
    rows_.reserve(room);
    columns_.reserve(room);
    parts_.reserve(room * type.value_size / sizeof(Real));

    const std::string promised = std::to_string(header_.entries) + " entries that the sizes promise";
    next_row_ = first_row(0);
    for (Index e = 0; e < header_.entries; ++e) {
      if (!lines_.read()) lines_.fail(0, "the file ends after " + std::to_string(e) + " of the " + promised);
      read_entry();
    }
    if (lines_.read()) lines_.fail(0, "the file goes on after the " + promised);
    mark_.check(' ');
  }

  Csr matrix(const Stream& stream, std::string label) const {
    if (const auto arrays = compressed(stream, label))
      return {stream, type_, label, kept_.end - kept_.begin, header_.cols, *arrays};
    if constexpr (std::is_integral_v<Real>) require_sums_to_fit();
    TypedArray values = borrow(parts_.data(), std::ssize(rows_));
    values.type = type_.element;
    values.array.element_size = type_.value_size;
    return Csr::from_triplets(stream, type_, std::move(label), kept_.end - kept_.begin, header_.cols,
                              borrow(rows_.data(), std::ssize(rows_)), borrow(columns_.data(), std::ssize(rows_)),
                              values);
  }

 private:
  /// Most files are sorted by rows or by columns, so that the columns of each row rise. Then counting is enough.
  std::optional<CsrArrays> compressed(const Stream& stream, const std::string& label) const {
    const Index rows = kept_.end - kept_.begin, count = std::ssize(rows_),
                parts = type_.value_size / Index{sizeof(Real)};
    const CsrArrays arrays = Csr::new_arrays(stream, type_, label, rows, header_.cols, count);
    const auto on_host = [](const Handle& list) {
      return acquire_on_host(list.array(), host_stream(), Intent::overwrite);
    };
    const Integers offsets{on_host(arrays.offsets), type_.offset_size == 8},
        columns{on_host(arrays.columns), type_.column_size == 8};
    Real* const values = reinterpret_cast<Real*>(on_host(arrays.values));

    // The rows may be many and the entries few, so the offsets are the only list with an element for each row.
    // Offset i + 1 first counts row i, then is its next free place, and so ends up as its end.
    for (Index i = 0; i <= rows; ++i) offsets.set(i, 0);
    for (const Index i : rows_) offsets.set(i + 1, offsets[i + 1] + 1);
    for (Index i = 1, start = 0; i <= rows; ++i) offsets.set(i, std::exchange(start, start + offsets[i]));
    for (Index e = 0; e < count; ++e) {
      const Index place = offsets[rows_[e] + 1];
      offsets.set(rows_[e] + 1, place + 1);
      columns.set(place, columns_[e]);
      for (Index part = 0; part < parts; ++part) values[place * parts + part] = parts_[e * parts + part];
    }
    for (Index i = 0; i < rows; ++i) {
      for (Index place = offsets[i] + 1; place < offsets[i + 1]; ++place)
        if (columns[place] <= columns[place - 1]) return std::nullopt;
    }
    return arrays;
  }

  void require_sums_to_fit() const {
    std::vector<std::size_t> order(rows_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto place = [&](std::size_t e) { return std::pair(rows_[e], columns_[e]); };
    std::ranges::stable_sort(order, {}, place);
    Real sum = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (i > 0 && place(order[i]) != place(order[i - 1])) sum = 0;
      if (!__builtin_add_overflow(sum, parts_[order[i]], &sum)) continue;
      file_.fail("the entries in row " + std::to_string(kept_.begin + rows_[order[i]] + 1) + ", column " +
                 std::to_string(columns_[order[i]] + 1) + " add up to more than the type can hold");
    }
  }

  /// The first row of a column that an array lists.
  Index first_row(Index column) const {
    return header_.symmetry == Symmetry::general ? 0 : header_.symmetry == Symmetry::skew ? column + 1 : column;
  }

  void read_entry() {
    constexpr const char* forms[] = {"a row and a column",
                                     "a row, a column and a value",
                                     "a row, a column, a real part and an imaginary part",
                                     "",
                                     "one value",
                                     "a real part and an imaginary part"};
    const int first = header_.is_array ? 0 : 2;
    const int parts = header_.field == Field::pattern ? 0 : header_.field == Field::complex ? 2 : 1;
    lines_.expect(first + parts, forms[header_.is_array ? 3 + parts : parts]);
    const Index i = header_.is_array ? next_row_ : index(0, header_.rows, "row");
    const Index j = header_.is_array ? next_column_ : index(1, header_.cols, "column");
    if (header_.is_array && ++next_row_ == header_.rows) next_row_ = first_row(++next_column_);

    const Real re = parts > 0 ? part(first) : Real{1}, im = parts > 1 ? part(first + 1) : Real{0};
    if (header_.is_array && re == 0 && im == 0) return;
    add(i, j, re, im);
    if (header_.symmetry != Symmetry::general) add_mirror_image(i, j, re, im, first);
  }

  void add_mirror_image(Index i, Index j, Real re, Real im, int word) {
    const bool skew = header_.symmetry == Symmetry::skew, hermitian = header_.symmetry == Symmetry::hermitian;
    if (i == j) {
      if (skew && (re != 0 || im != 0)) lines_.fail(word, "the diagonal of a skew-symmetric matrix is zero");
      if (hermitian && im != 0) lines_.fail(word + 1, "the diagonal of a hermitian matrix is real");
      return;
    }
    const int triangle = i > j ? 1 : -1;
    if (std::exchange(triangle_, triangle) == -triangle)
      lines_.fail(0,
                  "a file with a symmetry lists one triangle, but this one has entries on both sides of the diagonal");
    const bool has_negative = std::is_unsigned_v<Real> ? re == 0 : re != std::numeric_limits<Real>::min();
    if (std::is_integral_v<Real> && skew && !has_negative)
      lines_.fail(word, "the negative of " + excerpt(lines_[word]) + " is out of the range of the type");
    add(j, i, skew ? -re : re, (skew || hermitian) && im != 0 ? -im : im);
  }

  void add(Index i, Index j, Real re, Real im) {
    if (i < kept_.begin || i >= kept_.end) return;
    rows_.push_back(i - kept_.begin);
    columns_.push_back(j);
    parts_.push_back(re);
    if (holds_complex(type_.element)) parts_.push_back(im);
  }

  Index index(int word, Index extent, const char* axis) const {
    const Index number = lines_.integer_or_zero(word);
    if (number >= 1 && number <= extent) return number - 1;
    lines_.fail(word, excerpt(lines_[word]) + " is not a " + axis + " from 1 to " + std::to_string(extent));
  }

  Real part(int word) {
    const auto refuse = [&](const char* cause) { lines_.fail(word, excerpt(lines_[word]) + cause); };
    if constexpr (std::is_integral_v<Real>) {
      const auto number = lines_.integer<Real>(word);
      if (!number) refuse(" is not an integer that the type can hold");
      return number.value_or(0);
    } else {
      const Number<Real> number = parse_number<Real>(lines_[word]);
      if (number.status == Parsed::not_a_number) refuse(" is not a number");
      if (number.status == Parsed::too_large)
        refuse(sizeof(Real) == 4 ? " is out of the range of float" : " is out of the range of double");
      if (header_.field == Field::integer) require_exact_integer(word, number.value);
      mark_.note(number, lines_[word], word);
      return number.value;
    }
  }

  /// A file that says it holds integers is never rounded.
  void require_exact_integer(int word, Real value) const {
    const auto refuse = [&](const char* cause) { lines_.fail(word, excerpt(lines_[word]) + cause); };
    constexpr Index all_exact = Index{1} << std::numeric_limits<Real>::digits;
    if (const Index n = lines_.integer_or_zero(word); n != 0 && n >= -all_exact && n <= all_exact) return;
    const auto digits = std::isfinite(value) ? integer_digits(lines_[word]) : std::nullopt;
    if (!digits) refuse(" is not an integer, as the first line says it is");
    char held[std::numeric_limits<Real>::max_exponent10 + 2];
    if (digits == std::string_view(held, std::to_chars(held, std::end(held), value, std::chars_format::fixed, 0).ptr))
      return;
    refuse(sizeof(Real) == 4 ? " is an integer that float does not have" : " is an integer that double does not have");
  }

  const TextFile& file_;
  CsrType type_;
  MarketLines lines_;
  DecimalMark mark_;
  MarketHeader header_;
  Range kept_;
  Index next_row_ = 0, next_column_ = 0;  // of an array
  int triangle_ = 0;                      // 1 or -1, once an entry has been off the diagonal
  std::vector<Index> rows_, columns_;
  std::vector<Real> parts_;
};

}  // namespace

Csr read_matrix_market(const Stream& stream, const CsrType& type, const std::string& path, const RowChoice& rows) {
  try {
    TextFile file("load_matrix_market", path, rows.is_shared());
    const auto read = [&]<class Real>(Real) {
      return MarketEntries<Real>(file, type, rows).matrix(stream, "weft::load_matrix_market(" + path + ")");
    };
    if (type.element == ElementType::uint64) return read(std::uint64_t());
    if (holds_integers(type.element)) return type.value_size == 4 ? read(std::int32_t()) : read(std::int64_t());
    return type.element == ElementType::float32 || type.element == ElementType::complex64 ? read(0.0F) : read(0.0);
  } catch (const std::bad_alloc&) {
    throw MemoryError("load_matrix_market: '" + path + "' does not fit in the host's memory");
  }
}

}  // namespace weft::detail
