cmake_minimum_required(VERSION 3.22)
project(calibration CXX)

find_package(weft REQUIRED)
weft_add_bindings(kernels SOURCES kernels.cpp LANGUAGES Python)

install(TARGETS kernels_python DESTINATION calibration)
install(FILES $<TARGET_PROPERTY:kernels_python,WEFT_STUB> DESTINATION calibration)
