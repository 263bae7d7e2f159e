# sic_target_sources(<target> <file.si>... [IMPORT_DIRS <dir>...] [OPTIONS <option>...])
#
# Compiles each file to an object in <target>, and to a header <stem>.h on the target's include path.
# Call it in the directory that creates the target. Needs CMake 3.21, and C or C++ enabled.
#
# Debug builds get -O0 -g, RelWithDebInfo -O2 -g, Release and MinSizeRel -O2. OPTIONS come after these, and so win.
# Set SIC_EXECUTABLE if sic is not on PATH.

include_guard(GLOBAL)
cmake_policy(VERSION 3.21)
find_program(SIC_EXECUTABLE sic REQUIRED DOC "The Si compiler")

function(sic_target_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "IMPORT_DIRS;OPTIONS")
  set(out_dir "${CMAKE_CURRENT_BINARY_DIR}/${target}.sic")
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(is_multi_config)
    string(APPEND out_dir "/$<CONFIG>")
  endif()

  set(options
    "$<$<CONFIG:Debug>:-O0>"
    "$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-O2>"
    "$<$<CONFIG:Debug,RelWithDebInfo>:-g>"
    ${arg_OPTIONS})
  foreach(dir IN LISTS arg_IMPORT_DIRS)
    cmake_path(ABSOLUTE_PATH dir)
    list(APPEND options -I "${dir}")
  endforeach()

  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM LAST_ONLY stem)
    set(out "${out_dir}/${stem}")
    add_custom_command(
      OUTPUT "${out}.o" "${out}.h"
      COMMAND "${SIC_EXECUTABLE}" ${options} --emit=obj,header --out-dir "${out_dir}" -MD -MQ "${out}.o" "${source}"
      DEPENDS "${source}" "${SIC_EXECUTABLE}"
      DEPFILE "${out}.d"
      COMMENT "Building Si object ${stem}.o"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${out}.o" "${out}.h")
  endforeach()

  # CMake chooses a linker by the languages of a target's sources, and this target may have no others.
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(empty "${CMAKE_CURRENT_BINARY_DIR}/${target}.sic/empty.c")
  if(NOT "C" IN_LIST languages)
    string(APPEND empty "pp")
  endif()
  file(CONFIGURE OUTPUT "${empty}" CONTENT "typedef int sic_empty;\n")
  target_sources(${target} PRIVATE "${empty}")

  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${out_dir}>")
  # Unlike target_link_libraries, this leaves the caller free to use either of its signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES m)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES m)
endfunction()
