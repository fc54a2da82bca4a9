add_library(example_support STATIC arguments.cpp dataset.cpp)
target_link_libraries(example_support PUBLIC weft::weft)
weft_enable_warnings(example_support)

foreach(example kmeans mlogreg ridge species)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE example_support)
  weft_enable_warnings(${example})
endforeach()
