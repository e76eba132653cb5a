# Each example exits with 0 only if it finds what it should, so each is also a test.
function(blemish_add_example name library)
  add_executable(example_${name} ${name}.cpp)
  blemish_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE ${library})
  add_test(NAME example_${name} COMMAND example_${name})
endfunction()

blemish_add_example(operators blemish::blemish)
blemish_add_example(camera_buffer blemish::blemish)
if(BLEMISH_IO)
  blemish_add_example(teach_and_inspect blemish::io)
endif()
