# Gives sgemm::sgemm, and the drop-ins sgemm::blas and sgemm::clblast.

include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
include(${CMAKE_CURRENT_LIST_DIR}/sgemm-targets.cmake)
