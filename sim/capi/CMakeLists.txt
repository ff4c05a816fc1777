# Builds libspeleo with cargo. Link Speleo::speleo, or choose Speleo::static or Speleo::shared.
cmake_minimum_required(VERSION 3.21)

file(STRINGS ../../Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(Speleo VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

option(SPELEO_TRACY "Serve live zones to Tracy 0.15.0" OFF)
option(SPELEO_INSTALL "Install the libraries, headers and package files" ${PROJECT_IS_TOP_LEVEL})
set(SPELEO_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(SPELEO_RUST_TARGET "" CACHE STRING "The Rust target triple, when cross-compiling")
find_program(SPELEO_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
if(NOT SPELEO_CARGO)
  message(FATAL_ERROR "Speleo needs cargo, from Rust 1.89 or later. Install it, or set SPELEO_CARGO.")
endif()

# What Rust's standard library needs of the system, when it is linked statically.
if(WIN32)
  set(system_libraries ntdll userenv ws2_32 dbghelp bcrypt advapi32)
elseif(APPLE)
  set(system_libraries iconv)
else()
  set(system_libraries pthread dl m)
endif()

# Always optimised: the kernels are unusably slow otherwise. The package is built alone, since with
# the command beside it, it would get the features that only the command needs.
set(arguments build --release --locked --package speleo-capi --target-dir "${SPELEO_CARGO_TARGET_DIR}")
set(output "${SPELEO_CARGO_TARGET_DIR}/release")
if(SPELEO_RUST_TARGET)
  list(APPEND arguments --target ${SPELEO_RUST_TARGET})
  set(output "${SPELEO_CARGO_TARGET_DIR}/${SPELEO_RUST_TARGET}/release")
endif()
if(SPELEO_TRACY)
  list(APPEND arguments --features speleo-capi/tracy)
  if(APPLE)
    list(APPEND system_libraries c++)
  elseif(NOT MSVC)
    list(APPEND system_libraries stdc++)
  endif()
endif()

include(cmake/SpeleoTargets.cmake)
speleo_add_targets("${PROJECT_SOURCE_DIR}/include" "${output}" "${output}" "${system_libraries}" GLOBAL)
get_target_property(from_cargo Speleo::static IMPORTED_LOCATION)
set(rename_symbols "")
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_NM AND CMAKE_OBJCOPY)
  set(private_copy "${PROJECT_BINARY_DIR}/libspeleo.a")
  set_target_properties(Speleo::static PROPERTIES IMPORTED_LOCATION "${private_copy}")
  set(rename_symbols COMMAND "${CMAKE_COMMAND}"
    "-DNM=${CMAKE_NM}" "-DOBJCOPY=${CMAKE_OBJCOPY}" "-DINPUT=${from_cargo}" "-DOUTPUT=${private_copy}"
    -P "${PROJECT_SOURCE_DIR}/cmake/RenameRustSymbols.cmake")
endif()
get_target_property(static Speleo::static IMPORTED_LOCATION)
get_target_property(shared Speleo::shared IMPORTED_LOCATION)
set(linked "${static}")
if(WIN32)
  get_target_property(import_library Speleo::shared IMPORTED_IMPLIB)
  list(APPEND linked "${import_library}")
endif()

# It runs on every build, and cargo decides what is stale.
add_custom_target(speleo_cargo ALL
  COMMAND "${SPELEO_CARGO}" ${arguments}
  ${rename_symbols}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  BYPRODUCTS ${linked} "${shared}"
  USES_TERMINAL VERBATIM)
add_dependencies(Speleo::static speleo_cargo)
add_dependencies(Speleo::shared speleo_cargo)

if(SPELEO_INSTALL)
  set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Speleo")
  configure_package_config_file(cmake/SpeleoConfig.cmake.in SpeleoConfig.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR)
  write_basic_package_version_file(SpeleoConfigVersion.cmake COMPATIBILITY SameMajorVersion)

  # Its paths are relative to itself, so the installed tree can be moved.
  file(RELATIVE_PATH pc_includes "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  list(JOIN system_libraries " -l" pc_libraries)
  configure_file(cmake/speleo.pc.in speleo.pc @ONLY)

  install(FILES include/speleo.h include/speleo.hpp TYPE INCLUDE)
  install(FILES ${linked} TYPE LIB)
  if(WIN32)
    install(PROGRAMS "${shared}" TYPE BIN)
  else()
    install(PROGRAMS "${shared}" TYPE LIB)
  endif()
  install(FILES cmake/SpeleoTargets.cmake "${PROJECT_BINARY_DIR}/SpeleoConfig.cmake"
    "${PROJECT_BINARY_DIR}/SpeleoConfigVersion.cmake" DESTINATION "${package_dir}")
  install(FILES "${PROJECT_BINARY_DIR}/speleo.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
