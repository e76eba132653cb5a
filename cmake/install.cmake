# The libraries with their CMake package, and the command line.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/blemish)

install(TARGETS blemish EXPORT blemish-targets FILE_SET HEADERS)
get_property(backends GLOBAL PROPERTY BLEMISH_BACKEND_TARGETS)
install(TARGETS ${backends} EXPORT blemish-targets)
if(BLEMISH_IO)
  install(TARGETS blemish_io EXPORT blemish-targets)
endif()
if(TARGET blemish_cli)
  # The link path alone leaves out engines that lie in the source tree, as those of ./run do.
  get_property(engine_folders GLOBAL PROPERTY BLEMISH_ENGINE_FOLDERS)
  list(REMOVE_ITEM engine_folders "" ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
  set_property(TARGET blemish_cli APPEND PROPERTY INSTALL_RPATH ${engine_folders})
  set_target_properties(blemish_cli PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS blemish_cli)
endif()
install(EXPORT blemish-targets NAMESPACE blemish:: DESTINATION ${package_dir})

configure_file(cmake/blemish-config.cmake.in package/blemish-config.cmake @ONLY)
write_basic_package_version_file(package/blemish-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
install(FILES cmake/FindOnnxRuntime.cmake cmake/FindOpenCV.cmake DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)
