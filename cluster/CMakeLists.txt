file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(sgemm_cluster STATIC ${sources})
target_include_directories(sgemm_cluster PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(sgemm_cluster PUBLIC sgemm_report PRIVATE nlohmann_json::nlohmann_json)
