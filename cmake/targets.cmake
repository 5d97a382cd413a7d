# sgemm_sources(TARGET FOLDER) compiles every .cpp file beneath the folder into the target.
function(sgemm_sources target top)
  get_filename_component(top ${top} ABSOLUTE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${top}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  # Most of the time for a file would go on the headers that nearly all of them include.
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric>
    <optional> <set> <span> <string> <variant> <vector>)
  # Each folder is compiled as one file, which halves the time again.
  if(NOT DEFINED CMAKE_UNITY_BUILD OR CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  endif()
  # Little time is spent in most folders, and optimising them fully would slow the build.
  if(NOT top MATCHES "/(base|engine|library/[a-z_]+|tests/[a-z]+)$")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(name ${folder} NAME)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
    if(CMAKE_BUILD_TYPE STREQUAL Release AND name MATCHES "^(verify|search)$")
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -O3
                                  SKIP_PRECOMPILE_HEADERS ON) # g++ 12 crashes on one made at -O1
    endif()
  endforeach()
endfunction()

# sgemm_folder(NAME LINK...) makes the static library sgemm_NAME from the folder NAME.
function(sgemm_folder name)
  add_library(sgemm_${name} STATIC)
  sgemm_sources(sgemm_${name} ${name})
  target_include_directories(sgemm_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(sgemm_${name} ${ARGN})
endfunction()
