add_library(sgemm_tuner STATIC)
sgemm_sources(sgemm_tuner .)
target_include_directories(sgemm_tuner PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sgemm_tuner PUBLIC sgemm_report PRIVATE Eigen3::Eigen)
# Without optimisation, g++ 12 loses Eigen's _mm_prefetch in a precompiled header.
set_source_files_properties(${PROJECT_BINARY_DIR}/unified/tuner/search/UnifiedSource.cpp
                            PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
