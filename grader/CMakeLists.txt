# Two libraries, so that they compile side by side. The first knows the class, and nothing of kernels.
file(GLOB class_sources CONFIGURE_DEPENDS names/*.cpp download/*.cpp roster/*.cpp)
add_library(sgemm_class STATIC ${class_sources})
target_include_directories(sgemm_class PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sgemm_class PUBLIC sgemm_io PRIVATE external::archive external::utf8proc)
# A static libarchive would otherwise bring all of its formats, and what those need.
target_link_options(sgemm_class INTERFACE LINKER:--gc-sections)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${class_sources})
add_library(sgemm_grader STATIC ${sources})
target_include_directories(sgemm_grader SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
target_link_libraries(sgemm_grader PUBLIC sgemm_class sgemm_report PRIVATE nlohmann_json::nlohmann_json)
