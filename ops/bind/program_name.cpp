#include <weft/ops/bind/program_name.hpp>

#include <weft/backends/parallel.hpp>

#include <cstdio>
#include <stdexcept>
#include <utility>

namespace weft::detail {
namespace {

constexpr std::string_view unnamed_program = "weft::fuse";

thread_local NamedCall* innermost_call = nullptr;

}  // namespace

void ProgramName::a_name_must_have_1_to_127_characters(std::string_view text) {
  throw Error("weft::fuse: the name \"" + std::string(text) + "\" has " + std::to_string(text.size()) +
              " characters, but must have from 1 to " + std::to_string(longest));
}

void ProgramName::sign(Error& error) const {
  const std::string message = error.what();
  const std::string rest =
      message.starts_with(unnamed_program) ? message.substr(unnamed_program.size()) : ": " + message;
  static_cast<std::runtime_error&>(error) = std::runtime_error(text_ + rest);
}

// A tool may have Kokkos fence at a region's ends, which would hang where the host's threads are taken.
NamedCall::NamedCall(const ProgramName& name)
    : name_(name), in_region_(Kokkos::Tools::profileLibraryLoaded() && !host_threads_are_taken()) {
  if (in_region_) Kokkos::Profiling::pushRegion(name.text());
  outer_ = std::exchange(innermost_call, this);
}

NamedCall::~NamedCall() {
  innermost_call = outer_;
  if (in_region_) Kokkos::Profiling::popRegion();
}

const char* kernel_label(const char* usual) {
  NamedCall* const call = innermost_call;
  if (call == nullptr) return usual;
  if (std::string_view(usual) == pass_label) return call->name_.text();
  std::snprintf(call->label_, sizeof call->label_, "%s%s", call->name_.text(), usual + unnamed_program.size());
  return call->label_;
}

}  // namespace weft::detail
