add_executable(library_bench library_bench.cpp)
target_link_libraries(library_bench PRIVATE sgemm_library sgemm_engine ${CMAKE_DL_LIBS})
target_compile_options(library_bench PRIVATE -O1)
set_target_properties(library_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
