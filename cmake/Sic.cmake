# sic_target_sources(<target> <file.si>... [IMPORT_DIRS <dir>...] [OPTIONS <option>...])
#
# Compiles each file to an object in <target>, and to a header <stem>.h on the target's include path.
# Call it in the directory that creates the target. Needs CMake 3.21, and C or C++ enabled.
# List a generated import among the target's sources, as you would a generated C header.
#
# Debug builds get -O0 -g, RelWithDebInfo -O2 -g, Release and MinSizeRel -O2. OPTIONS come after these, and so win.
# Set SIC_EXECUTABLE if sic is not on PATH.

include_guard(GLOBAL)
cmake_policy(VERSION 3.21)
find_program(SIC_EXECUTABLE sic REQUIRED DOC "The Si compiler")

function(sic_target_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "IMPORT_DIRS;OPTIONS")
  # An OBJECT library passes on only the objects that CMake itself compiled.
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE)_LIBRARY)$")
    message(FATAL_ERROR "sic_target_sources: ${target} has the type ${type}, which cannot hold Si objects. "
      "Make it a STATIC library, or add the files to the target that uses it.")
  endif()

  set(header_dir "${CMAKE_CURRENT_BINARY_DIR}/${target}.sic")
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(is_multi_config)
    string(APPEND header_dir "/$<CONFIG>")
  endif()
  set(out_dir "${header_dir}/compiled")
  set(sources_ready "${header_dir}/sources.ready")

  set(options
    "$<$<CONFIG:Debug>:-O0>"
    "$<$<CONFIG:Release,RelWithDebInfo,MinSizeRel>:-O2>"
    "$<$<CONFIG:Debug,RelWithDebInfo>:-g>"
    ${arg_OPTIONS})
  foreach(dir IN LISTS arg_IMPORT_DIRS)
    cmake_path(ABSOLUTE_PATH dir)
    list(APPEND options -I "${dir}")
  endforeach()

  get_property(is_set_up TARGET ${target} PROPERTY _SIC_IS_SET_UP)
  if(NOT is_set_up)
    set_property(TARGET ${target} PROPERTY _SIC_IS_SET_UP TRUE)
    _sic_wait_for_sources(${target} "${sources_ready}")
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _sic_give_language ${target})")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${header_dir}>")
    # Unlike target_link_libraries, this leaves the caller free to use either of its signatures.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES m)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES m)
  endif()

  foreach(given IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(GET given STEM LAST_ONLY stem)
    set(out "${out_dir}/${stem}")
    _sic_find_later(${target} "${given}" source)
    add_custom_command(OUTPUT "${sources_ready}" APPEND DEPENDS "${source}")
    add_custom_command(
      OUTPUT "${out}.o" "${out}.h"
      COMMAND "${SIC_EXECUTABLE}" ${options} --emit=obj,header --out-dir "${out_dir}" -MD -MQ "${out}.o" "${source}"
      DEPENDS "${source}" "${sources_ready}" "${SIC_EXECUTABLE}"
      DEPFILE "${out}.d"
      COMMENT "Building Si object ${stem}.o"
      COMMAND_EXPAND_LISTS VERBATIM)
    # C includes a copy, since Makefiles touch every output of a command that has run.
    add_custom_command(
      OUTPUT "${header_dir}/${stem}.h"
      COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${out}.h" "${header_dir}/${stem}.h"
      DEPENDS "${out}.h"
      COMMENT ""
      VERBATIM)
    # The target takes its object through a copy too, so that the header is made even if no C needs it.
    add_custom_command(
      OUTPUT "${header_dir}/${stem}.o"
      COMMAND "${CMAKE_COMMAND}" -E copy "${out}.o" "${header_dir}/${stem}.o"
      DEPENDS "${out}.o" "${header_dir}/${stem}.h"
      COMMENT ""
      VERBATIM)
    target_sources(${target} PRIVATE "${header_dir}/${stem}.o" "${header_dir}/${stem}.h")
  endforeach()
endfunction()

# A depfile names the imports only after a first compile, so each compile waits for all the Si among the target's
# sources. It does so through `stamp`, which keeps its time when they change and so causes no rebuild. It is a copy of
# this file, since copy_if_different is CMake's one way to make a file without touching one that is there.
function(_sic_wait_for_sources target stamp)
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${CMAKE_CURRENT_FUNCTION_LIST_FILE}" "${stamp}"
    DEPENDS "$<FILTER:$<TARGET_PROPERTY:${target},SOURCES>,INCLUDE,[.][Ss][Ii]$>"
    COMMENT ""
    VERBATIM)
endfunction()

# Sets `result` to a generator expression for the full path of `given`. That is settled at the end of the directory,
# since the command that generates the file may not be declared yet.
function(_sic_find_later target given result)
  string(MD5 key "${given}")
  set(property "_SIC_PATH_${key}")
  set_property(TARGET ${target} PROPERTY ${property} "${given}")
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _sic_find ${target} ${property})")
  set(${result} "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},${property}>>" PARENT_SCOPE)
endfunction()

# A relative path is in the source directory, unless only the binary directory has that file or a rule for it.
function(_sic_find target property)
  get_property(given TARGET ${target} PROPERTY ${property})
  foreach(base IN ITEMS "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
    cmake_path(ABSOLUTE_PATH given BASE_DIRECTORY "${base}" OUTPUT_VARIABLE path)
    get_source_file_property(is_generated "${path}" GENERATED)
    if(is_generated OR EXISTS "${path}")
      set_property(TARGET ${target} PROPERTY ${property} "${path}")
      return()
    endif()
  endforeach()
  cmake_path(ABSOLUTE_PATH given)
  set_property(TARGET ${target} PROPERTY ${property} "${given}")
endfunction()

# CMake chooses a linker by the languages of a target's sources, and the target may have no others. This adds one that
# is never compiled. Unlike LINKER_LANGUAGE, it still lets any C++ that is linked in choose its own linker. It runs at
# the end of the directory, by when the languages are enabled.
function(_sic_give_language target)
  if(CMAKE_C_COMPILER_LOADED)
    set(language C)
  elseif(CMAKE_CXX_COMPILER_LOADED)
    set(language CXX)
  else()
    return()
  endif()
  set(marker "${CMAKE_CURRENT_BINARY_DIR}/${target}.sic/linker.language")
  file(CONFIGURE OUTPUT "${marker}" CONTENT "")
  set_source_files_properties("${marker}" PROPERTIES
    LANGUAGE ${language} HEADER_FILE_ONLY TRUE SKIP_PRECOMPILE_HEADERS TRUE SKIP_UNITY_BUILD_INCLUSION TRUE)
  target_sources(${target} PRIVATE "${marker}")
endfunction()
