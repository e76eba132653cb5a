# Uses Blemish from the project in this folder, in both ways. Only the installed one is compiled.

set(work ${CMAKE_CURRENT_BINARY_DIR}/package)
list(JOIN CMAKE_PREFIX_PATH $<SEMICOLON> prefixes)
set(consumer_options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                     "-DCMAKE_PREFIX_PATH=${work}/prefix$<SEMICOLON>${prefixes}")

add_test(NAME package_clean COMMAND ${CMAKE_COMMAND} -E rm -rf ${work})
add_test(NAME package_install
         COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${work}/prefix)
add_test(NAME package_find
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_LIST_DIR} ${work}/find
                 --build-generator ${CMAKE_GENERATOR} --build-options ${consumer_options}
                 --test-command consumer)
add_test(NAME package_subdirectory
         COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR} -B ${work}/subdirectory
                 -G ${CMAKE_GENERATOR} ${consumer_options} -DBLEMISH_SOURCE=${PROJECT_SOURCE_DIR})

set_tests_properties(package_clean PROPERTIES FIXTURES_SETUP clean)
set_tests_properties(package_install package_subdirectory PROPERTIES FIXTURES_REQUIRED clean)
set_tests_properties(package_install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(package_find PROPERTIES FIXTURES_REQUIRED installed)
if(BLEMISH_CLI)
  add_test(NAME package_program COMMAND ${work}/prefix/bin/blemish --version)
  set_tests_properties(package_program PROPERTIES FIXTURES_REQUIRED installed)
endif()
