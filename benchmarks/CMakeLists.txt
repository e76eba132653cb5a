find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

function(blemish_add_benchmark name folder)
  add_executable(${name})
  blemish_configure(${name})
  blemish_add_folders(${name} ${folder})
  target_link_libraries(${name} PRIVATE blemish::io blemish::engines fmt::fmt-header-only ${ARGN})
endfunction()

blemish_add_benchmark(benchmarks stages benchmark::benchmark)
blemish_add_benchmark(accuracy accuracy CLI11::CLI11)
if(UNIX)
  blemish_add_benchmark(scratch_memory memory)
endif()

# For peers/texture.py.
add_library(texture_bridge MODULE peers/texture_bridge.cpp)
blemish_configure(texture_bridge)
target_link_libraries(texture_bridge PRIVATE blemish::blemish)
