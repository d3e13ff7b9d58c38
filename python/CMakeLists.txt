find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS binding/*.cc)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${binding_sources})
compile_by_folder(_core ${binding_sources})
target_link_libraries(_core PRIVATE neuropulse layer_api)
target_compile_definitions(_core PRIVATE NEUROPULSE_VERSION="${PROJECT_VERSION}")

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION neuropulse)
else()
  # Beside the Python files, so that the checkout can be imported.
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/neuropulse)
endif()
