// Searches text eight bytes at a time.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace weft::detail {

/// A test gives a mask, whose lowest set bit lies in the first byte that passes. The bits above that mean nothing.
struct EightBytes {
  static constexpr std::uint64_t ones = 0x0101010101010101;
  std::uint64_t word = 0;

  /// Subtracting `limit`, which is at most 128, borrows from a smaller byte.
  std::uint64_t below(char limit) const { return (word - repeated(limit)) & ~word & ones << 7; }
  std::uint64_t equal(char byte) const { return EightBytes{word ^ repeated(byte)}.below(1); }

  static std::uint64_t repeated(char byte) { return ones * static_cast<unsigned char>(byte); }
};

/// Moves towards the first byte that passes `test`. It may stop short, so the caller goes on a byte at a time.
template <class Test>
const char* skip_towards(const char* c, const char* end, Test test) {
  for (EightBytes bytes; std::endian::native == std::endian::little && end - c >= 8; c += 8) {
    std::memcpy(&bytes.word, c, sizeof bytes.word);
    if (const std::uint64_t found = test(bytes); found != 0) return c + std::countr_zero(found) / 8;
  }
  return c;
}

}  // namespace weft::detail
