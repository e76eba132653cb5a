find_package(CLI11 2.1 REQUIRED)

add_executable(blemish_cli)
blemish_configure(blemish_cli)
blemish_add_folders(blemish_cli .)
target_include_directories(blemish_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(blemish_cli PRIVATE BLEMISH_VERSION="${PROJECT_VERSION}")
target_link_libraries(blemish_cli
  PRIVATE blemish::io blemish::engines Boost::headers CLI11::CLI11 fmt::fmt-header-only
          nlohmann_json::nlohmann_json)
# CLI11 is slow to compile, so all the verbs share one unit.
set_target_properties(blemish_cli PROPERTIES OUTPUT_NAME blemish UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
