// The writers of text, the reading of some rows of it, and what every writer does with an old file.
#include <weft/core/error.hpp>
#include <weft/io/csv.hpp>
#include <weft/io/matrix_market.hpp>
#include <weft/io/npy.hpp>

#include <support/folder.hpp>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <complex>
#include <csignal>
#include <functional>
#include <limits>

namespace weft::test {
namespace {

class Saving : public InFolder {
 protected:
  /// Of every magnitude, and many windows long as text.
  template <class T>
  static Tensor<T, 2> any_bits() {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values{Limits::max(), Limits::denorm_min(), -Limits::infinity(), T{1234} / 1000};
    for (std::mt19937_64 random(1); values.size() < 7 * 30001;) {
      const T value =
          std::bit_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(random()));
      if (value == value) values.push_back(value);
    }
    return Tensor<T, 1>(Buffer<T>("x", values)).reshape(30001, 7);
  }

  template <class T>
  void expect_every_digit() const {
    const Tensor<T, 2> x = any_bits<T>();
    const Range some = Part{1, 3}.of(x.extent(0));
    save_csv(path, x.clone(Order::column_major));
    EXPECT_TRUE(to_vector(load_csv<T>(path)) == to_vector(x));
    EXPECT_TRUE(to_vector(load_csv<T>(path, Part{1, 3})) == to_vector(x.slice(some, all)));
    for (const bool sparse : {false, true}) {
      sparse ? save_matrix_market(path, CsrMatrix<T>::from_dense(x)) : save_matrix_market(path, x);
      EXPECT_TRUE(to_vector(load_matrix_market<T>(path).to_dense()) == to_vector(x));
      EXPECT_TRUE(to_vector(load_matrix_market<T>(path, some).to_dense()) == to_vector(x.slice(some, all)));
    }
  }

  std::vector<std::function<void()>> writers() const {
    const Tensor<double, 2, Kokkos::HostSpace> x("x", 100, 100);
    return {[=, this] { save_npy(path, x); }, [=, this] { save_csv(path, x); },
            [=, this] { save_matrix_market(path, x); }};
  }

  Index files() const { return std::distance(std::filesystem::directory_iterator(folder), {}); }
};

TEST_F(Saving, KeepsEveryDigit) {
  expect_every_digit<float>();
  expect_every_digit<double>();
}

TEST_F(Saving, WritesThePlainestText) {
  save_csv(path, Tensor<float, 2>("x", {{0.1F, -0.0F}, {-std::numeric_limits<float>::quiet_NaN(), 1e30F}}));
  EXPECT_EQ(contents(), "0.1,-0\nnan,1e+30\n");
  save_csv(path, Tensor<std::int64_t, 1>("x", {9007199254740993, -1}));
  EXPECT_EQ(contents(), "9007199254740993\n-1\n");
  EXPECT_THROW(save_csv(path, Tensor<double, 2>("x", 0, 3)), ShapeError);
  save_matrix_market(path, Tensor<int, 2>("x", {{1, 2}, {3, 0}}));
  EXPECT_EQ(contents(), "%%MatrixMarket matrix array integer general\n2 2\n1\n3\n2\n0\n");
  save_matrix_market(path, Tensor<std::uint64_t, 1>("x", {18446744073709551613U}));
  EXPECT_EQ(contents(), "%%MatrixMarket matrix array unsigned-integer general\n1 1\n18446744073709551613\n");
  using Z = std::complex<double>;
  save_matrix_market(path, CsrMatrix<Z>::from_triplets("z", 4, 2, {2, 0}, {0, 1}, {Z(0.5, -1), Z(2, 0)}));
  EXPECT_EQ(contents(), "%%MatrixMarket matrix coordinate complex general\n4 2 2\n1 2 2 0\n3 1 0.5 -1\n");
}

TEST_F(Saving, KeepsAFirstRowThatCountsFromPassingForAHeader) {
  save_csv(path, Tensor<int, 2>("x", {{0, 1, 2}, {0, 1, 2}}).clone(Order::column_major));
  EXPECT_EQ(contents(), "0.0,1,2\n0,1,2\n");
  save_csv(path, Tensor<double, 2>("x", {{0, 1}, {1.5, 2.5}}));
  EXPECT_THAT(to_vector(load_csv<double>(path)), testing::ElementsAre(0, 1, 1.5, 2.5));
  save_csv(path, Tensor<float, 2>("x", {{-0.0F, 1}}));
  EXPECT_EQ(contents(), "-0,1\n");
}

TEST_F(Saving, ReadsSomeRowsButChecksAll) {
  write("a,b\n1,2\n\n# note\n3,4\n5,6\n");
  EXPECT_THAT(to_vector(load_csv<double>(path, Range{1, 3})), testing::ElementsAre(3, 4, 5, 6));
  EXPECT_EQ(load_csv<double>(path, Part{3, 4}).extent(1), 2);
  EXPECT_THROW(load_csv<double>(path, Range{0, 4}), RangeError);
  EXPECT_THROW(load_csv<double>(write("1,2\n3,x\n"), Part{0, 2}), FileError);
  write("%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n3 1 5\n2 2 7\n");
  EXPECT_THAT(to_vector(load_matrix_market<double>(path, Range{0, 1}).to_dense()), testing::ElementsAre(0, 0, 5));
}

TEST_F(Saving, NamesTheLineOfAnErrorDeepInALargeFile) {
  std::string text;
  for (int i = 0; i < 700000; ++i) text += "1,2\r\n";
  EXPECT_THAT([&] { load_csv<float>(write(text + "3,x")); },
              testing::ThrowsMessage<FileError>(testing::HasSubstr("line 700001, column 2")));
}

TEST_F(Saving, RefusesWhatIsOverTheLimits) {
  const auto refuses = [](const char* cause) { return testing::ThrowsMessage<Error>(testing::HasSubstr(cause)); };
  write("%%MatrixMarket matrix coordinate real general\n1000000000000 1 0\n");
  EXPECT_THAT([&] { load_matrix_market<double>(path); }, refuses("does not fit in the host's memory"));
  std::string titles;
  for (int i = 0; i <= 10000; ++i) titles += "title\n";
  EXPECT_THAT([&] { load_csv<double>(write(titles + "1\n")); }, refuses("first 10000 lines"));
  write("1\n" + std::string((1 << 28) + 9, ' '));
  EXPECT_THAT([&] { load_csv<double>(path); }, refuses("line 2 is over the limit of 256 MiB"));
}

// A limit on the size of files stops each writer part of the way.
TEST_F(Saving, ThatFailsLeavesTheOldFile) {
  write("old");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const auto& save : writers()) {
    setrlimit(RLIMIT_FSIZE, &small);
    const bool refused = testing::Value(save, testing::ThrowsMessage<FileError>(testing::HasSubstr("cannot write it")));
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_TRUE(refused);
    EXPECT_EQ(contents(), "old");
    EXPECT_EQ(files(), 1);
  }
  std::signal(SIGXFSZ, handler);
}

TEST_F(Saving, ThatIsKilledLeavesTheOldFile) {
  write("old");
  for (const auto& save : writers()) {
    const pid_t child = fork();
    if (child == 0) {
      const rlimit small{1000, 1000};
      setrlimit(RLIMIT_FSIZE, &small);
      std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
      save();
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    EXPECT_EQ(contents(), "old");
  }
}

TEST_F(Saving, AddsToAFileThatIsAlreadyOpen) {
  std::FILE* const log = std::fopen(write("old\n").c_str(), "a");
  save_csv("/dev/fd/" + std::to_string(fileno(log)), Tensor<int, 1>("x", {1}));
  std::fclose(log);
  EXPECT_EQ(contents(), "old\n1\n");
}

TEST_F(Saving, RefusesTextThatWouldBeMisread) {
  const auto refuses = [](const char* cause) { return testing::ThrowsMessage<FileError>(testing::HasSubstr(cause)); };
  const auto table = [&] { load_csv<double>(path); };
  const std::string banner = "%%MatrixMarket matrix coordinate integer general\n";
  write(banner + "1 2 2\n1 2 2000000000\n1 2 2000000000\n");
  EXPECT_THAT(table, refuses("a Matrix Market file"));
  EXPECT_THAT([&] { load_matrix_market<int>(path); }, refuses("row 1, column 2 add up to more"));
  EXPECT_THAT(to_vector(load_matrix_market<std::int64_t>(path).values()), testing::ElementsAre(4000000000));
  write(banner + "1 1 1\n1 1 9007199254740993\n");
  EXPECT_THAT([&] { load_matrix_market<double>(path); }, refuses("an integer that double does not have"));
  for (const char* first : {"#NAME?,#NULL!\n1,2\n", "1.#QNAN,-1.#INF\n1,2\n", "\"title\n1,2\n\"a\",\"b\"\n5,6\n"}) {
    write(first);
    EXPECT_THAT(table, refuses("line 1, column 1"));
  }
  EXPECT_THAT([] { load_csv<double>("/dev/null", Part{0, 2}); }, refuses("a pipe or a device"));
}

TEST_F(Saving, KeepsPermissionsAndLinks) {
  namespace fs = std::filesystem;
  const Tensor<int, 1> x("x", {1});
  fs::permissions(write("old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("data", folder / "link");
  save_csv(folder / "link", x);
  EXPECT_EQ(contents(), "1\n");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THROW(save_csv(folder, x), FileError);
  EXPECT_THROW(save_csv(folder / "missing" / "x.csv", x), FileError);
  EXPECT_EQ(files(), 2);
}

}  // namespace
}  // namespace weft::test
