include(CMakePackageConfigHelpers)

# A wheel takes the component "runtime" alone.
install(TARGETS heatfold EXPORT heatfold
  LIBRARY COMPONENT runtime
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET heatfold_avx2)
  install(TARGETS heatfold_avx2
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/${avx2_folder} COMPONENT runtime)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/heatfold TYPE INCLUDE)

# Users compile against the very Eigen that the library did. A fetched one is installed with it.
cmake_path(IS_PREFIX FETCHCONTENT_BASE_DIR ${EIGEN_INCLUDE} eigen_was_fetched)
if(eigen_was_fetched)
  set(eigen_folder ${CMAKE_INSTALL_INCLUDEDIR}/heatfold/eigen3)
  install(DIRECTORY ${EIGEN_INCLUDE}/Eigen DESTINATION ${eigen_folder})
else()
  set(eigen_folder ${EIGEN_INCLUDE})
endif()
target_include_directories(heatfold INTERFACE $<INSTALL_INTERFACE:${eigen_folder}>)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/heatfold)
get_target_property(library_type heatfold TYPE)
configure_file(heatfold-config.cmake.in heatfold-config.cmake @ONLY)
write_basic_package_version_file(heatfold-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT heatfold NAMESPACE heatfold:: FILE heatfold-targets.cmake
  DESTINATION ${config_folder})
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/heatfold-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/heatfold-config-version.cmake
  DESTINATION ${config_folder})
