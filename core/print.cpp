#include <weft/core/print.hpp>

#include <weft/core/detail/number_text.hpp>
#include <weft/core/detail/storage/storage.hpp>
#include <weft/core/detail/widening.hpp>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <ostream>
#include <string>
#include <vector>

namespace weft::detail {
namespace {

using Words = std::vector<std::string>;

constexpr Index ellipsis = -1;

/// While it exists, the thread neither traps nor records floating-point exceptions. Finding the shortest text of a
/// number compares NaN, and tries digits that overflow.
class QuietArithmetic {
 public:
  QuietArithmetic() { std::feholdexcept(&saved_); }
  ~QuietArithmetic() { std::fesetenv(&saved_); }
  QuietArithmetic(const QuietArithmetic&) = delete;
  QuietArithmetic& operator=(const QuietArithmetic&) = delete;

 private:
  std::fenv_t saved_{};
};

/// The indices of an axis to print, with `ellipsis` for those left out.
std::vector<Index> shown_indices(const Array& array, int axis) {
  const Index extent = array.extents[axis];
  if (array.size() > 1000 && extent > 6) return {0, 1, 2, ellipsis, extent - 3, extent - 2, extent - 1};
  std::vector<Index> indices(extent);
  for (Index i = 0; i < extent; ++i) indices[i] = i;
  return indices;
}

template <class Wide>
void fetch_shown(const Array& array, ElementType type, int axis, const std::byte* first, std::vector<Wide>& values) {
  if (axis == array.rank) {
    alignas(WideComplex) std::byte element[sizeof(WideComplex)];
    array.storage->read_element(host_stream(), first, element);
    return load_wide(type, element, 0, 1, &values.emplace_back());
  }
  for (const Index i : shown_indices(array, axis)) {
    if (i != ellipsis) fetch_shown(array, type, axis + 1, first + i * array.strides[axis] * array.element_size, values);
  }
}

template <std::integral Wide>
Words words_for(const std::vector<Wide>& values, ElementType type, bool lone) {
  Words words;
  std::size_t width = type == ElementType::boolean && !lone ? 5 : 0;
  for (const Wide value : values) {
    words.push_back(type != ElementType::boolean ? std::to_string(value) : value != 0 ? "True" : "False");
    width = std::max(width, words.back().size());
  }
  for (std::string& word : words) word.insert(0, width - word.size(), ' ');
  return words;
}

Words words_for(const std::vector<double>& values, ElementType type, bool lone) {
  if (!lone) return aligned_reals(values, type, false);
  const std::string text = lone_real(values[0], type, false);
  return {text.find_first_of(".en") == std::string::npos ? text + ".0" : text};
}

Words words_for(const std::vector<WideComplex>& values, ElementType type, bool lone) {
  const ElementType part = type == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
  if (lone) {
    const WideComplex z = values[0];
    if (z.real == 0 && !std::signbit(z.real)) return {lone_real(z.imag, part, false) + 'j'};
    return {'(' + lone_real(z.real, part, false) + lone_real(z.imag, part, true) + "j)"};
  }
  std::vector<double> reals;
  std::vector<double> imaginaries;
  for (const WideComplex& z : values) {
    reals.push_back(z.real);
    imaginaries.push_back(z.imag);
  }
  Words words = aligned_reals(reals, part, false);
  Words tails = aligned_reals(imaginaries, part, true);
  for (std::size_t i = 0; i < words.size(); ++i)
    words[i] += tails[i].insert(tails[i].find_last_not_of(' ') + 1, 1, 'j');
  return words;
}

/// Appends one pair of brackets and what lies between them, using up words from `next`.
void append_axis(std::string& text, const Array& array, int axis, Words::const_iterator& next) {
  const auto indent = static_cast<std::size_t>(axis) + 1;
  const auto line_width = static_cast<std::size_t>(75 - array.rank);  // Leaves room for the closing brackets.
  const auto inner_axes = static_cast<std::size_t>(array.rank - 1 - axis);
  text += '[';
  for (const Index i : shown_indices(array, axis)) {
    if (inner_axes > 0) {
      if (i != 0) text.append(inner_axes, '\n').append(indent, ' ');
      i == ellipsis ? void(text += "...") : append_axis(text, array, axis + 1, next);
      continue;
    }
    const std::string word = i == ellipsis ? "..." : *next++;
    const std::size_t column = text.size() - (text.rfind('\n') + 1);
    if (i != 0 && column + 1 + word.size() > line_width) {
      text.erase(text.find_last_not_of(' ') + 1).append(1, '\n').append(indent, ' ');
    } else if (i != 0) {
      text += ' ';
    }
    text += word;
  }
  text += ']';
}

}  // namespace

std::ostream& print_array(std::ostream& out, const Array& array, ElementType type) {
  if (array.size() == 0) return out << "[]";
  Words words;
  with_wide_type(type, [&]<class Wide>(Wide) {
    std::vector<Wide> values;
    fetch_shown(array, type, 0, array.data, values);
    const QuietArithmetic quiet;
    words = words_for(values, type, array.rank == 0);
  });
  if (array.rank == 0) return out << words[0];
  std::string text;
  auto next = words.cbegin();
  append_axis(text, array, 0, next);
  return out << text;
}

}  // namespace weft::detail
