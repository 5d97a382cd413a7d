# sgemm_sources(TARGET FOLDER...) compiles every .cpp file beneath the folders into the target.
function(sgemm_sources target)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  target_sources(${target} PRIVATE ${sources})
  # Most of the time for a file would go on the headers that nearly all of them include.
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric>
    <optional> <set> <span> <string> <variant> <vector> <fmt/core.h>)
  # scripts/lint gives clang-tidy each folder as one file, for the same reason.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    # No time is spent outside these, and optimising fully would take half of the build's.
    if(NOT target MATCHES _tests$ AND NOT folder MATCHES "/(base|engine/[a-z]+|verify|backends|linux|search)$")
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
    endif()
    get_filename_component(folder ${folder} NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

# sgemm_folder(NAME LINK...) makes the static library sgemm_NAME from the folder NAME.
function(sgemm_folder name)
  add_library(sgemm_${name} STATIC)
  sgemm_sources(sgemm_${name} ${name})
  target_include_directories(sgemm_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(sgemm_${name} ${ARGN})
endfunction()
