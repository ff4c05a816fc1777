# A game that uses an installed Speleo, both ways.
cmake_minimum_required(VERSION 3.21)
project(game CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Speleo 0.1 REQUIRED)
foreach(kind static shared)
  add_executable(${kind} game.cpp)
  target_link_libraries(${kind} PRIVATE Speleo::${kind})
endforeach()
