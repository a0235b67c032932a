include(dependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(heatfold ${sources})
add_library(heatfold::heatfold ALIAS heatfold)
set_target_properties(heatfold PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(heatfold PUBLIC cxx_std_20)
target_include_directories(heatfold
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(heatfold SYSTEM
  PRIVATE ${CHOLMOD_INCLUDE} ${SPECTRA_INCLUDE} ${NANOFLANN_INCLUDE} ${CGAL_INCLUDE})
target_link_libraries(heatfold
  PUBLIC Eigen3::Eigen
  PRIVATE OpenMP::OpenMP_CXX fmt::fmt ZLIB::ZLIB ${CHOLMOD_LIBRARY} ${OPENBLAS_LIBRARY})

# A fixed alignment lets code compiled for any processor free the library's matrices.
target_compile_definitions(heatfold
  PUBLIC EIGEN_MAX_ALIGN_BYTES=64
  PRIVATE EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE)

# GCC 12 sees uninitialised values inside its own AVX-512 header.
set(HEATFOLD_WARNINGS -Wall -Wextra -Wno-uninitialized
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized> -Wno-missing-field-initializers
  CACHE INTERNAL "")
target_compile_options(heatfold PRIVATE ${HEATFOLD_WARNINGS} -fno-math-errno -fno-trapping-math
  $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>
  $<$<BOOL:${HEATFOLD_ARCH}>:-march=${HEATFOLD_ARCH}>)
