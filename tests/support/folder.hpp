// A folder of files that goes when the test ends.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>

namespace weft::test {

class InFolder : public testing::Test {
 protected:
  InFolder() { std::filesystem::create_directory(folder); }
  ~InFolder() override { std::filesystem::remove_all(folder); }

  /// Gives the path.
  const std::string& write(const std::string& bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

  std::string contents() const {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const std::filesystem::path folder = testing::TempDir() + "weft_" + std::to_string(std::random_device()());
  const std::string path = folder / "data";
};

}  // namespace weft::test
