# Builds a host and starts it: cmake -P run.cmake window|headless|coop [WORLD]
cmake_minimum_required(VERSION 3.21)
if(NOT CMAKE_ARGV3 MATCHES "^(window|headless|coop)$")
  message(FATAL_ERROR "usage: cmake -P ${CMAKE_ARGV2} window|headless|coop [WORLD]")
endif()

get_filename_component(target "${CMAKE_CURRENT_LIST_DIR}/../../../target" ABSOLUTE)
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}"
  -B "${target}/hosts" -DCMAKE_BUILD_TYPE=Release "-DSPELEO_CARGO_TARGET_DIR=${target}")
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "${CMAKE_COMMAND}"
  --build "${target}/hosts" --config Release --target ${CMAKE_ARGV3})
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "${target}/hosts/${CMAKE_ARGV3}" ${CMAKE_ARGV4})
