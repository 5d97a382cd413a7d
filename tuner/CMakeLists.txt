add_library(sgemm_tuner STATIC)
sgemm_sources(sgemm_tuner .)
target_include_directories(sgemm_tuner PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sgemm_tuner PUBLIC sgemm_report PRIVATE Eigen3::Eigen)
