# sgemm_sources(TARGET FOLDER) compiles every .cpp file beneath the folder into the target.
function(sgemm_sources target top)
  get_filename_component(top ${top} ABSOLUTE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${top}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  # Most of the time for a file would go on the headers that nearly all of them include.
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric>
    <optional> <set> <span> <string> <variant> <vector>)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(name ${folder} NAME)
    if(CMAKE_UNITY_BUILD) # only the linter and the sanitizers ask for it
      set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
    elseif(NOT folder MATCHES "/(base|engine/[a-z]+|library/[a-z_]+|verify|backends|linux|search|tests/[a-z]+)$")
      # Little time is spent in the others, and optimising them fully would slow the build.
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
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
