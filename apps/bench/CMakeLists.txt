add_executable(heatfold_stages stages.cpp)
set_target_properties(heatfold_stages PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_options(heatfold_stages PRIVATE ${HEATFOLD_WARNINGS} -O1)
target_link_libraries(heatfold_stages PRIVATE heatfold)
