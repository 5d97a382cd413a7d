# What is installed for other programs: libsgemm, and the drop-ins that stand on it.

# Exports what the folder's exports.map lists. The library is never unloaded, as what it holds must
# outlive any dlclose.
function(link_with_exports target folder)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/exports.map)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE
    "LINKER:--version-script=${exports},--gc-sections,-Bsymbolic-functions,-z,nodelete")
endfunction()

function(shared_library target folder name alias)
  add_library(${target} SHARED)
  sgemm_sources(${target} ${folder})
  add_library(sgemm::${alias} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} EXPORT_NAME ${alias} VERSION ${PROJECT_VERSION} SOVERSION 0
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${target} PRIVATE .)
  link_with_exports(${target} ${folder})
endfunction()

shared_library(sgemm_library api sgemm sgemm)
target_include_directories(sgemm_library PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(sgemm_library PRIVATE SGEMM_VERSION="${PROJECT_VERSION}")
target_link_libraries(sgemm_library PUBLIC OpenCL::OpenCL PRIVATE sgemm_engine)

sgemm_folder(drop_in PUBLIC sgemm_library Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(sgemm_drop_in PUBLIC ../host)
set(drop_ins blas)
find_path(clblast_INCLUDE_DIR clblast.h)
if(clblast_INCLUDE_DIR)
  list(APPEND drop_ins clblast)
else()
  message(STATUS "sgemm: without clblast.h (libclblast-dev), the CLBlast drop-in is left out")
endif()
foreach(name IN LISTS drop_ins)
  shared_library(sgemm_${name} ${name} sgemm_${name} ${name})
  target_link_libraries(sgemm_${name} PRIVATE sgemm_drop_in)
  # Each finds libsgemm beside itself, wherever the two are put.
  set_target_properties(sgemm_${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endforeach()
target_link_libraries(sgemm_blas PRIVATE sgemm_base)
if(clblast_INCLUDE_DIR)
  target_include_directories(sgemm_clblast SYSTEM PRIVATE ${clblast_INCLUDE_DIR})
  add_subdirectory(stand_in)
endif()
set(SGEMM_DROP_INS ${drop_ins} PARENT_SCOPE)
