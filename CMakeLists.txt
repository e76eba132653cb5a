cmake_minimum_required(VERSION 3.25)
project(blemish VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Finds defects on manufactured surfaces")

option(BLEMISH_IO "Build blemish::io: image files, overlays and pages" ON)
option(BLEMISH_CLI "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(BLEMISH_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(BLEMISH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BLEMISH_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})

include(cmake/targets.cmake)
add_subdirectory(src)

if(BLEMISH_EXAMPLES)
  add_subdirectory(examples)
endif()
if(BLEMISH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BLEMISH_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
