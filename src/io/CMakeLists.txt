find_package(OpenCV REQUIRED COMPONENTS imgcodecs)
find_package(JPEG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(pugixml REQUIRED)

add_library(blemish_io)
add_library(blemish::io ALIAS blemish_io)
set_target_properties(blemish_io PROPERTIES EXPORT_NAME io)
blemish_configure(blemish_io)
blemish_add_folders(blemish_io .)
target_include_directories(blemish_io PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(blemish_io
  PUBLIC blemish::blemish
  PRIVATE opencv_imgcodecs JPEG::JPEG TIFF::TIFF ZLIB::ZLIB pugixml::pugixml
          "$<BUILD_INTERFACE:Boost::headers;nlohmann_json::nlohmann_json;fmt::fmt-header-only>")
include(page/embed.cmake)
