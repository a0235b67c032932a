find_package(GTest REQUIRED)
find_package(fmt REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# One program for each folder that holds *_test.cpp files: test_core, test_geometry, ...
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
if(NOT HEATFOLD_APPS)
  list(REMOVE_ITEM folders cli)
endif()
foreach(area IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${area}/*_test.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(test_${area} ${sources})
  target_include_directories(test_${area}
    PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/lib)
  target_compile_options(test_${area} PRIVATE ${HEATFOLD_WARNINGS} -O1)
  target_compile_definitions(test_${area}
    PRIVATE EIGEN_USE_BLAS HEATFOLD_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_${area}
    PRIVATE heatfold GTest::gmock_main rapidcheck fmt::fmt ${OPENBLAS_LIBRARY})
  gtest_discover_tests(test_${area} DISCOVERY_MODE PRE_TEST)
endforeach()

target_link_libraries(test_laplacian PRIVATE heatfold_CGAL heatfold_BOOST)
if(HEATFOLD_APPS)
  find_package(nlohmann_json REQUIRED)
  add_dependencies(test_cli heatfold_cli)
  target_link_libraries(test_cli PRIVATE nlohmann_json::nlohmann_json)
  target_compile_definitions(test_cli PRIVATE HEATFOLD_PROGRAM_DIR="${PROJECT_BINARY_DIR}")
endif()
