# Example hosts. One is left out if its libraries are not installed.
cmake_minimum_required(VERSION 3.21)
project(SpeleoExamples LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")

add_subdirectory(.. speleo)

add_executable(coop coop/main.cpp)
target_link_libraries(coop PRIVATE Speleo::speleo)

find_package(Jolt CONFIG QUIET)
if(Jolt_FOUND)
  # Jolt's package picks its macros by our build type, but they must be those of its own build.
  get_target_property(jolt_builds Jolt::Jolt IMPORTED_CONFIGURATIONS)
  if(jolt_builds STREQUAL "DISTRIBUTION")
    get_target_property(jolt_macros Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    string(GENEX_STRIP "${jolt_macros}" jolt_macros)
    set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${jolt_macros};NDEBUG")
  endif()
  add_executable(headless headless/main.cpp)
  # Jolt is built without RTTI by default, so it has no type information to link to.
  target_compile_options(headless PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-fno-rtti>)
  target_link_libraries(headless PRIVATE Speleo::speleo Jolt::Jolt)
else()
  message(WARNING "`headless` needs Jolt 5.5 (on conda-forge, jolt-physics) on CMAKE_PREFIX_PATH.")
endif()

find_package(glfw3 QUIET)
find_package(OpenGL)
if(glfw3_FOUND AND OPENGL_FOUND)
  add_executable(window window/main.cpp)
  target_link_libraries(window PRIVATE Speleo::speleo glfw OpenGL::GL)
else()
  message(WARNING "`window` needs GLFW and OpenGL (on Debian, libglfw3-dev and libgl-dev).")
endif()
