find_package(Catch2 REQUIRED)
find_package(hwy REQUIRED)

# One program for each folder. Tests mirror include/blemish.
function(blemish_add_tests folder)
  add_executable(test_${folder})
  blemish_configure(test_${folder})
  blemish_add_folders(test_${folder} ${folder})
  target_include_directories(test_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(test_${folder} PRIVATE blemish::blemish Catch2::Catch2WithMain ${ARGN})
  add_test(NAME ${folder} COMMAND test_${folder})
endfunction()

blemish_add_tests(core)

blemish_add_tests(region)
blemish_add_tests(filter hwy::hwy)
blemish_add_tests(segment hwy::hwy)
blemish_add_tests(learn hwy::hwy)
blemish_add_tests(dataset)
blemish_add_tests(synth)

find_package(Boost REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED)
blemish_add_tests(inspect Boost::headers)

if(BLEMISH_IO)
  find_package(TIFF REQUIRED)
  blemish_add_tests(io blemish::io opencv_imgcodecs Boost::headers TIFF::TIFF
                    nlohmann_json::nlohmann_json)
endif()
if(BLEMISH_CLI)
  blemish_add_tests(cli blemish::io nlohmann_json::nlohmann_json)
  target_compile_definitions(test_cli PRIVATE BLEMISH_PROGRAM="$<TARGET_FILE:blemish_cli>")
  add_dependencies(test_cli blemish_cli)
endif()
if(BLEMISH_IO AND BLEMISH_INSTALL)
  include(package/tests.cmake)
endif()
