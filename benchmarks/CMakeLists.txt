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

# For the scripts in peers/.
foreach(bridge color_bridge texture_bridge)
  add_library(${bridge} MODULE peers/${bridge}.cpp)
  blemish_configure(${bridge})
  target_link_libraries(${bridge} PRIVATE blemish::blemish)
endforeach()
