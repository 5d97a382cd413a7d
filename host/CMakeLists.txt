# One library a folder. Each may use only those that stand above it here.

function(host_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(sgemm_${name} STATIC ${sources})
  target_include_directories(sgemm_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(sgemm_${name} ${ARGN})
endfunction()

host_library(core PUBLIC fmt::fmt-header-only Threads::Threads)
host_library(device PUBLIC sgemm_core OpenCL::OpenCL PRIVATE ${CMAKE_DL_LIBS})
host_library(kernel PUBLIC sgemm_core)
host_library(model PUBLIC sgemm_device sgemm_kernel)
host_library(tunings PUBLIC sgemm_model PRIVATE nlohmann_json::nlohmann_json)
host_library(profile PUBLIC sgemm_model PRIVATE nlohmann_json::nlohmann_json)
host_library(gemm PUBLIC sgemm_model)
if(SGEMM_PROGRAM)
  host_library(io PUBLIC sgemm_kernel PRIVATE external::uchardet external::z)
  host_library(verify PUBLIC sgemm_core)
  host_library(measure PUBLIC sgemm_core)
  host_library(probe PUBLIC sgemm_gemm PRIVATE ${CMAKE_DL_LIBS})
  host_library(worker PUBLIC sgemm_probe sgemm_measure sgemm_profile
                      PRIVATE external::clblast external::seccomp
                              nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
  host_library(trial PUBLIC sgemm_worker sgemm_verify sgemm_io sgemm_tunings
                     PRIVATE nlohmann_json::nlohmann_json)
  host_library(report PUBLIC sgemm_trial PRIVATE nlohmann_json::nlohmann_json)
  target_include_directories(sgemm_report SYSTEM PUBLIC ${MUSTACHE_INCLUDE_DIR})
endif()

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/kernels/*.toml
     ${PROJECT_SOURCE_DIR}/data/*)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE embedded_paths)
add_custom_command(
  OUTPUT embedded_files.inc
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}"
          -DOUTPUT=embedded_files.inc -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded_paths} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
add_custom_target(sgemm_embedded_files DEPENDS embedded_files.inc)
add_dependencies(sgemm_core sgemm_embedded_files)
target_include_directories(sgemm_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(sgemm_kernel SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
target_include_directories(sgemm_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_include_directories(sgemm_device SYSTEM PUBLIC ${OPENCL_HPP_INCLUDE_DIR})
