add_library(example_support STATIC arguments.cpp dataset.cpp files.cpp world.cpp)
target_link_libraries(example_support PUBLIC weft::weft $<TARGET_NAME_IF_EXISTS:weft::mpi>)
weft_enable_warnings(example_support)

foreach(example column heat kmeans mlogreg poisson ridge species)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE example_support)
  weft_enable_warnings(${example})
endforeach()
# For --reproducible, its own arithmetic on the host must not depend on the processor either.
target_compile_options(mlogreg PRIVATE -ffp-contract=off)
