# Gives OnnxRuntime::OnnxRuntime, from Microsoft's archive or a conda prefix in OnnxRuntime_ROOT.
# The CMake packages of both name a folder of headers that does not exist.

include(FindPackageHandleStandardArgs)

find_path(OnnxRuntime_INCLUDE_DIR onnxruntime_cxx_api.h
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(OnnxRuntime_LIBRARY onnxruntime)
find_package_handle_standard_args(OnnxRuntime
                                  REQUIRED_VARS OnnxRuntime_LIBRARY OnnxRuntime_INCLUDE_DIR)

if(OnnxRuntime_FOUND AND NOT TARGET OnnxRuntime::OnnxRuntime)
  add_library(OnnxRuntime::OnnxRuntime UNKNOWN IMPORTED)
  # conda's build needs the newer libstdc++ beside it, which the run path finds but the linker not.
  set_target_properties(OnnxRuntime::OnnxRuntime PROPERTIES
    IMPORTED_LOCATION ${OnnxRuntime_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${OnnxRuntime_INCLUDE_DIR}
    INTERFACE_LINK_OPTIONS $<$<PLATFORM_ID:Linux>:LINKER:--allow-shlib-undefined>)
endif()
