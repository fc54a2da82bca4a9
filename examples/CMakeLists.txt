add_executable(mlogreg mlogreg.cpp dataset.cpp)
target_link_libraries(mlogreg PRIVATE weft::weft)
weft_enable_warnings(mlogreg)
