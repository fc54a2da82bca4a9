// Files made by hand. tests/numpy exchanges every type and order with NumPy itself.
#include <weft/core/conversion.hpp>
#include <weft/core/error.hpp>
#include <weft/io/npy.hpp>

#include <support/folder.hpp>

#include <cmath>
#include <complex>
#include <limits>
#include <numeric>

namespace weft::test {
namespace {

class Npy : public InFolder {
 protected:
  const std::string& file_of(const std::string& header, const std::string& data, char version = 1) const {
    std::string length(version == 1 ? 2 : 4, '\0');
    for (std::size_t i = 0; i < length.size(); ++i) length[i] = static_cast<char>(header.size() >> 8 * i);
    return write(std::string("\x93NUMPY") + version + '\0' + length + header + data);
  }

  static std::string header_of(const std::string& type, const std::string& shape, const char* fortran = "False") {
    return "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  }

  template <class T = double, int Rank = 1>
  std::string error() const {
    try {
      return "no error, but " + testing::PrintToString(load_npy<T, Rank>(path).size());
    } catch (const FileError& refusal) {
      return refusal.what();
    }
  }

  /// Whether a file with that value loads as a T.
  template <class T, class From>
  bool converts(From value) const {
    save_npy(path, Tensor<From, 1>("x", {From{}, value}));
    return error<T>().find("element at (1,) has a value that") == std::string::npos;
  }
};

TEST_F(Npy, ReadsEveryFormOfHeader) {
  file_of(header_of("|u1", "(2, 3)", "True"), "\1\2\3\4\5\6");
  EXPECT_THAT(to_vector(load_npy<int, 2>(path)), testing::ElementsAre(1, 3, 5, 2, 4, 6));
  EXPECT_THAT(npy_shape(path), testing::ElementsAre(2, 3));
  for (const char version : {'\1', '\2', '\3'}) {
    file_of(header_of(">i2", "()") + std::string(300, ' '), "\1\2", version);
    EXPECT_EQ((load_npy<double, 0>(path).item()), 258);
  }
  file_of("{\"shape\":(2L,),\"fortran_order\":False,\"descr\":\"|b1\"}", std::string("\7\0", 2));
  EXPECT_THAT(to_vector(load_npy<int, 1>(path)), testing::ElementsAre(1, 0));
  file_of(header_of("<u1", "(1,)"), "\5\x93NUMPY and a second array");
  EXPECT_THAT(to_vector(load_npy<int, 1>(path)), testing::ElementsAre(5));
}

TEST_F(Npy, RefusesDamageWithItsCause) {
  const std::pair<std::string, const char*> headers[] = {
      {header_of("<f8", "(1000000000000,)"), "promises 8000000000000 bytes of data, but it holds 8"},
      {header_of("<f4", "(1,)"), "promises 4 bytes of data, but it holds 8"},
      {header_of("<f8", "(4294967296, 4294967296)"), "no file can hold"},
      {header_of("<f8", "(-1,)"), "at column 52, where an extent should be"},
      {header_of("<f8", "(1, 1)"), "rank 2, not 1"},
      {header_of("<f8", "(1,)", "0"), "where True or False should be"},
      {header_of("|O", "(1,)"), "type '|O', which weft does not have"},
      {header_of("<f16", "(1,)"), "type '<f16', which weft does not have"},
      {"{'descr': [('a', '<f8')], 'fortran_order': False, 'shape': (1,)}", "records"},
      {"{'descr': '<f8', 'shape': (1,)}", "lacks one of"},
      {"{'descr': '<f8', 'descr': '<i8'}", "'descr' twice"},
      {"{'descr': '<f8", "where a string in quotes should be"}};
  for (const auto& [header, cause] : headers) {
    file_of(header, "12345678");
    EXPECT_THAT(error(), testing::AllOf(testing::StartsWith("load_npy: '" + path), testing::HasSubstr(cause)));
  }
  file_of(header_of("<f8", "(0,)"), "", 4);
  EXPECT_THAT(error(), testing::HasSubstr("version 4.0"));
  file_of(header_of("<f8", "(0,)") + std::string(1 << 20, ' '), "", 2);
  EXPECT_THAT(error(), testing::HasSubstr("over the limit of 1 MiB"));
  write("PK\3\4");
  EXPECT_THAT(error(), testing::HasSubstr(".npz"));

  save_npy(path, Buffer<double>("b", 2));
  const std::string whole = contents();
  for (std::size_t length = 0; length < whole.size(); ++length) {
    write(whole.substr(0, length));
    EXPECT_THAT(error(), testing::StartsWith("load_npy")) << length;
  }
}

TEST_F(Npy, RefusesAnArrayThatMemoryCannotHold) {
  file_of(header_of("|u1", "(1099511627776,)"), "");
  std::filesystem::resize_file(path, std::filesystem::file_size(path) + (std::uintmax_t{1} << 40));  // a hole
  EXPECT_THROW((load_npy<double, 1>(path)), MemoryError);
  EXPECT_THAT(to_vector(load_npy<double, 1>(path, Range{Index{1} << 39, (Index{1} << 39) + 2})),
              testing::ElementsAre(0, 0));
}

TEST_F(Npy, ConvertsOnlyWhereNoValueIsLost) {
  using Z = std::complex<double>;
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  EXPECT_TRUE(converts<float>(0.5) && converts<float>(std::nan("")) && converts<Half>(-HUGE_VAL));
  EXPECT_FALSE(converts<float>(0.1) || converts<float>(1e300) || converts<Half>(2049) || converts<BFloat16>(257));
  EXPECT_TRUE(converts<std::int8_t>(-128.0) && converts<std::int64_t>(-0x1p63) && converts<bool>(1.0));
  EXPECT_FALSE(converts<int>(1.5) || converts<int>(std::nan("")) || converts<std::int64_t>(0x1p63) ||
               converts<bool>(2));
  EXPECT_TRUE(converts<double>(most - 1023) && converts<std::uint64_t>(most) && converts<std::uint8_t>(255));
  EXPECT_FALSE(converts<double>(most) || converts<std::uint64_t>(-1) || converts<std::int64_t>(~std::uint64_t{0}));
  EXPECT_TRUE(converts<int>(Z(3, 0)) && converts<Z>(3) && converts<std::complex<float>>(Z(1, 2)));
  EXPECT_FALSE(converts<double>(Z(3, 1)) || converts<Z>(most) || converts<std::complex<float>>(Z(1, 0.1)));
}

TEST_F(Npy, ReadsSomeRowsOfEitherOrder) {
  std::vector<int> numbers(std::size_t{70001} * 6);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto whole = Tensor<int, 1>(Buffer<int>("x", numbers)).reshape(70001, 2, 3);
  for (const Order order : {Order::row_major, Order::column_major}) {
    save_npy(path, whole.clone(order));
    for (const Range rows : {Range{0, 70001}, Range{5, 40000}, Range{7, 7}, Range{70000, 70001}}) {
      const std::vector<int> wanted(numbers.begin() + 6 * rows.begin, numbers.begin() + 6 * rows.end);
      EXPECT_EQ(to_vector(load_npy<int, 3>(path, rows)), wanted);
      EXPECT_EQ(to_vector<int>(load_npy<double, 3>(path, rows)), wanted);
    }
    EXPECT_EQ((load_npy<int, 3>(path, Part{1, 2}).slice(0, 0, 0).item()), 6 * 35001);
  }
  EXPECT_THROW((load_npy<int, 3>(path, Range{0, 70002})), RangeError);
  EXPECT_THROW((load_npy<int, 3>(path, Range{0, 4, 2})), RangeError);
  EXPECT_THROW((load_npy<int, 3>(path, Part{2, 2})), RangeError);
}

TEST_F(Npy, SavesTheNewestValuesOfAnyView) {
  const Buffer<float> buffer("b", std::vector<float>{1, 2, 3, 4});
  buffer.host_write()[3] = 9;
  save_npy(path, buffer);
  EXPECT_THAT(to_vector(load_npy<float, 1>(path)), testing::ElementsAre(1, 2, 3, 9));
  const Tensor<float, 2> square = Tensor<float, 1>(buffer).reshape(2, 2);
  save_npy(path, square.transposed().device_read());
  EXPECT_THAT(to_vector(load_npy<float, 2>(path)), testing::ElementsAre(1, 3, 2, 9));
  save_npy(Kokkos::DefaultExecutionSpace(), path, astype<BFloat16>(square).slice(Range{1, -1, -1}, 1));
  EXPECT_THAT(to_vector<float>(load_npy<BFloat16, 1>(path)), testing::ElementsAre(9, 2));
}

}  // namespace
}  // namespace weft::test
