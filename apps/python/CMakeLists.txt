find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The package is laid out in the build folder, where PYTHONPATH can name it.
set(package ${PROJECT_BINARY_DIR}/python/heatfold)
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS heatfold/*.py heatfold/py.typed)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(heatfold_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(heatfold_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
  INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR} UNITY_BUILD_BATCH_SIZE 0)
# The bindings hold no numerics, so they compile quickly rather than run quickly.
target_compile_options(heatfold_python PRIVATE ${HEATFOLD_WARNINGS} -O1)
target_compile_definitions(heatfold_python PRIVATE HEATFOLD_VERSION="${PROJECT_VERSION}")
target_link_libraries(heatfold_python PRIVATE heatfold)

nanobind_add_stub(heatfold_stub MODULE _core OUTPUT ${package}/_core.pyi
  PYTHON_PATH ${package} DEPENDS heatfold_python)

if(SKBUILD)
  install(TARGETS heatfold_python DESTINATION heatfold COMPONENT runtime)
  install(FILES ${package}/_core.pyi DESTINATION heatfold COMPONENT runtime)
  install(FILES _heatfold_command.py DESTINATION . COMPONENT runtime)
endif()
