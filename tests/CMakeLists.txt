find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

set(NEUROPULSE_TESTED "" CACHE STRING "The only folder whose unit tests are built, with its slash")
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS ${NEUROPULSE_TESTED}*_test.cc support/*.cc)
add_executable(unit_tests ${test_sources})
compile_by_folder(unit_tests ${test_sources})
target_include_directories(unit_tests PRIVATE . ../src)
target_link_libraries(unit_tests PRIVATE neuropulse_service neuropulse fmt::fmt GTest::gmock_main rapidcheck)
# Tests spend their time in the library, so they are compiled for a quick build.
target_compile_options(unit_tests PRIVATE -O0)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(support/reference.cc PROPERTIES COMPILE_OPTIONS -O2)

# Writes what the PyTorch twin is compared with.
add_executable(dump_gradients snn/model/dump_gradients.cc)
target_include_directories(dump_gradients PRIVATE ../src)
target_link_libraries(dump_gradients PRIVATE neuropulse fmt::fmt)
set_target_properties(dump_gradients PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# So that the lint knows how to compile it.
add_library(without_kafka OBJECT EXCLUDE_FROM_ALL ../src/apps/watch/no_kafka/kafka.cc)
target_link_libraries(without_kafka PRIVATE layer_watch)
