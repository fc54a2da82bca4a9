// The name of a program, and how it reaches Kokkos Tools and the errors of a call.
#pragma once

#include <weft/core/error.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace weft::detail {

/// Holds its own characters, so that a program may be a constant, or outlive the string that named it.
class ProgramName {
 public:
  static constexpr std::size_t longest = 127;

  constexpr explicit ProgramName(std::string_view text) {
    if (text.empty() || text.size() > longest) a_name_must_have_1_to_127_characters(text);
    std::copy(text.begin(), text.end(), text_);
  }

  const char* text() const { return text_; }

  /// Puts the name at the start of the message, and keeps the error's type.
  void sign(Error& error) const;

 private:
  /// For a constant, the compiler's error shows this function's name.
  [[noreturn]] static void a_name_must_have_1_to_127_characters(std::string_view text);

  char text_[longest + 1] = {};
};

/// While it exists, this thread's kernels belong to that program, and lie in a Kokkos Tools region of its name.
class NamedCall {
 public:
  explicit NamedCall(const ProgramName& name);
  ~NamedCall();
  NamedCall(const NamedCall&) = delete;
  NamedCall& operator=(const NamedCall&) = delete;

 private:
  friend const char* kernel_label(const char* usual);

  const ProgramName& name_;
  NamedCall* outer_;
  bool in_region_;
  char label_[2 * ProgramName::longest];
};

inline constexpr const char* pass_label = "weft::fuse::pass";

/// `usual`, which starts with "weft::fuse", unless this thread is in a NamedCall. Then a pass has the program's name,
/// and "weft::fuse::merge" is "name::merge". Good until the next call.
const char* kernel_label(const char* usual);

}  // namespace weft::detail
