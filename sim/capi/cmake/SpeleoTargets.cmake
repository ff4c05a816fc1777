# Declares the same three targets for a source tree and for an installed package.
function(speleo_add_targets include_dir library_dir dll_dir system_libraries)
  add_library(Speleo::static STATIC IMPORTED ${ARGN})
  set_target_properties(Speleo::static PROPERTIES
    IMPORTED_LOCATION "${library_dir}/${CMAKE_STATIC_LIBRARY_PREFIX}speleo${CMAKE_STATIC_LIBRARY_SUFFIX}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}"
    INTERFACE_LINK_LIBRARIES "${system_libraries}")

  add_library(Speleo::shared SHARED IMPORTED ${ARGN})
  set_target_properties(Speleo::shared PROPERTIES
    IMPORTED_LOCATION "${library_dir}/libspeleo${CMAKE_SHARED_LIBRARY_SUFFIX}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}"
    INTERFACE_COMPILE_DEFINITIONS SPELEO_SHARED)
  if(WIN32)
    set_target_properties(Speleo::shared PROPERTIES
      IMPORTED_LOCATION "${dll_dir}/speleo.dll"
      IMPORTED_IMPLIB "${library_dir}/${CMAKE_STATIC_LIBRARY_PREFIX}speleo.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
  endif()

  add_library(Speleo::speleo INTERFACE IMPORTED ${ARGN})
  if(BUILD_SHARED_LIBS)
    target_link_libraries(Speleo::speleo INTERFACE Speleo::shared)
  else()
    target_link_libraries(Speleo::speleo INTERFACE Speleo::static)
  endif()
endfunction()
