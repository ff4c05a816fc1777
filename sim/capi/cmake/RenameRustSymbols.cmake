# Copies the static library INPUT to OUTPUT, with a suffix on each of Rust's own symbols.
#
# Every static library of Rust's holds the standard library, under names that clash with another's
# unless both come from one compiler, without LTO. Renamed, ours shares nothing with any.
cmake_minimum_required(VERSION 3.21)

# Times say too little, since cargo may put an older build back.
file(SHA256 "${INPUT}" source)
file(SHA256 "${CMAKE_CURRENT_LIST_FILE}" recipe)
if(EXISTS "${OUTPUT}" AND EXISTS "${OUTPUT}.source")
  file(READ "${OUTPUT}.source" copied)
  if(copied STREQUAL "${source}${recipe}")
    return()
  endif()
endif()
file(REMOVE "${OUTPUT}.source")

# nm would read the objects' bitcode in their place, with a plugin that may be too old for it.
execute_process(
  COMMAND "${OBJCOPY}" --remove-section=.llvmbc --remove-section=.llvmcmd "${INPUT}" "${OUTPUT}"
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(
  COMMAND "${NM}" --extern-only --defined-only --portability "${OUTPUT}"
  OUTPUT_VARIABLE listing ERROR_VARIABLE complaints RESULT_VARIABLE status)

# Rust's two manglings, its constants and its runtime. The C API and the compiler's intrinsics,
# which are weak and the same everywhere, keep their names.
set(rusts "_ZN[^ \n]*17h[0-9a-f]+E|_R|anon\\.|_*rust_|DW\\.ref\\.rust_")
string(REGEX MATCHALL "\n(${rusts})[^ \n]* " names "${listing}")
if(NOT status EQUAL 0 OR NOT names)
  message(FATAL_ERROR "${NM} cannot list the symbols of ${OUTPUT}: ${complaints}")
endif()
list(REMOVE_DUPLICATES names)
# Demanglers pass over a suffix that starts with a dot.
list(TRANSFORM names REPLACE "^\n(.*) $" "\\1 \\1.speleo\n")
list(JOIN names "" renames)
file(WRITE "${OUTPUT}.renames" "${renames}")
execute_process(
  COMMAND "${OBJCOPY}" "--redefine-syms=${OUTPUT}.renames" "${OUTPUT}"
  COMMAND_ERROR_IS_FATAL ANY)
file(WRITE "${OUTPUT}.source" "${source}${recipe}")
