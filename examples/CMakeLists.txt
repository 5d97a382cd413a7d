cmake_minimum_required(VERSION 3.22)
project(sgemm_examples LANGUAGES C CXX)

# With -DSGEMM_GIT_URL=..., sgemm is fetched and built as a part of this project.
if(SGEMM_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(sgemm GIT_REPOSITORY ${SGEMM_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(sgemm)
else()
  find_package(sgemm 0.1 REQUIRED)
endif()

add_executable(multiply multiply.c)
target_link_libraries(multiply PRIVATE sgemm::sgemm)

add_executable(batch batch.cpp)
target_compile_features(batch PRIVATE cxx_std_20)
target_link_libraries(batch PRIVATE sgemm::sgemm)
