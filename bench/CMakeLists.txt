add_executable(attention_bench attention.cc)
target_include_directories(attention_bench PRIVATE ../src)
target_link_libraries(attention_bench PRIVATE neuropulse fmt::fmt)
set_target_properties(attention_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
