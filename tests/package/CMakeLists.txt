# A user's project. It takes Blemish from BLEMISH_SOURCE if that is given, and else as installed.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(BLEMISH_SOURCE)
  add_subdirectory(${BLEMISH_SOURCE} blemish)
else()
  find_package(blemish 0.1 REQUIRED COMPONENTS engines)
endif()

add_executable(consumer ../../examples/teach_and_inspect.cpp)
target_link_libraries(consumer PRIVATE blemish::blemish blemish::io)

add_executable(engines engines.cpp)
target_link_libraries(engines PRIVATE blemish::engines)
add_custom_command(TARGET engines POST_BUILD COMMAND engines)
