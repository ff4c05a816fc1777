# Example hosts. One is left out if its libraries are not installed.
cmake_minimum_required(VERSION 3.21)
project(SpeleoExamples LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")

add_subdirectory(.. speleo)

add_executable(coop coop/main.cpp)
target_link_libraries(coop PRIVATE Speleo::speleo)

find_package(Bullet MODULE)
if(BULLET_FOUND)
  add_executable(headless headless/main.cpp)
  target_include_directories(headless SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(headless PRIVATE Speleo::speleo ${BULLET_LIBRARIES})
else()
  message(WARNING "`headless` needs Bullet (on Debian, libbullet-dev).")
endif()

find_package(glfw3 QUIET)
find_package(OpenGL)
if(glfw3_FOUND AND OPENGL_FOUND)
  add_executable(window window/main.cpp)
  target_link_libraries(window PRIVATE Speleo::speleo glfw OpenGL::GL)
else()
  message(WARNING "`window` needs GLFW and OpenGL (on Debian, libglfw3-dev and libgl-dev).")
endif()
