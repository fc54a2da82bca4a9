# A user's project. It builds the first program of the README and of the page on MPI, which `run` puts beside it.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(EXISTS ${PROJECT_SOURCE_DIR}/weft)
  add_subdirectory(weft)
else()
  find_package(weft 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)
endif()

add_executable(readme readme.cpp)
target_link_libraries(readme PRIVATE weft::weft)

if(WITH_MPI)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE weft::mpi)
endif()
