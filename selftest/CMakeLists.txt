add_library(sgemm_selftest STATIC)
sgemm_sources(sgemm_selftest .)
target_include_directories(sgemm_selftest PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(sgemm_selftest PUBLIC sgemm_check)
