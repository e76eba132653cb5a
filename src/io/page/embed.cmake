# Joins the page's HTML, CSS and JavaScript into one string in page_template.hpp.
foreach(kind css js html)
  set(source ${CMAKE_CURRENT_LIST_DIR}/page.${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} page_${kind})
endforeach()
string(CONFIGURE "${page_html}" page @ONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/page_template.hpp.in generated/page_template.hpp @ONLY)
target_include_directories(blemish_io SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
