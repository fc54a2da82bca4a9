# A user's project: it builds the README's first program against an installed weft.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

find_package(weft REQUIRED)

file(READ ${CMAKE_CURRENT_SOURCE_DIR}/../../README.md readme)
string(REGEX MATCH "```cpp\n([^`]*)```" block "${readme}")
file(WRITE ${PROJECT_BINARY_DIR}/main.cpp "${CMAKE_MATCH_1}")

add_executable(consumer ${PROJECT_BINARY_DIR}/main.cpp)
target_link_libraries(consumer PRIVATE weft::weft)
