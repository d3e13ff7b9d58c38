cmake_minimum_required(VERSION 3.25)
project(neuropulse VERSION 0.1.0 LANGUAGES CXX)

option(NEUROPULSE_TESTS "Build the tests" OFF)
option(NEUROPULSE_FUZZERS "Build the libFuzzer targets, which need clang" OFF)
option(NEUROPULSE_PYTHON "Build the Python module, which needs nanobind" OFF)
option(NEUROPULSE_KAFKA "Build the Kafka source and output, if librdkafka is there" ON)
option(NEUROPULSE_WERROR "Treat warnings as errors" OFF)
set(NEUROPULSE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The library also goes into the Python module. Hidden symbols keep its calls direct there.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Without contraction, only the kernels' explicit fused products round once, whatever the compiler.
# g++ 12 raises -Wrestrict inside std::string itself.
add_compile_options(-Wall -Wextra $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno
                    $<$<BOOL:${NEUROPULSE_WERROR}>:-Werror>)
if(NEUROPULSE_SANITIZE)
  add_compile_options(-fsanitize=${NEUROPULSE_SANITIZE} -fno-sanitize-recover=all)
  # Under a sanitizer, g++ 12 raises this inside <regex>.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${NEUROPULSE_SANITIZE})
endif()

find_package(Boost REQUIRED COMPONENTS iostreams)
find_package(cereal REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(zstd REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(PCAP_LIBRARY pcap REQUIRED)
pkg_check_modules(fixbuf REQUIRED IMPORTED_TARGET libfixbuf)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
if(NEUROPULSE_KAFKA)
  pkg_check_modules(rdkafka IMPORTED_TARGET rdkafka)
endif()

# Most of the time to compile goes to the templates that every file uses, so each folder is one unit.
# Two files in a folder therefore cannot give a private name two meanings.
function(compile_by_folder target)
  if(DEFINED CMAKE_UNITY_BUILD)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${source})
    cmake_path(GET path PARENT_PATH folder)
    string(REPLACE / _ group ${folder})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cc)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.cc)
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
file(GLOB_RECURSE service_sources CONFIGURE_DEPENDS src/service/*.cc)
list(REMOVE_ITEM library_sources ${cli_sources} ${service_sources})

add_library(neuropulse STATIC ${library_sources})
add_library(neuropulse::neuropulse ALIAS neuropulse)
compile_by_folder(neuropulse ${library_sources})
# Highway includes each kernel once for each target, and the formats all name their fields alike.
file(GLOB log_formats CONFIGURE_DEPENDS src/traffic/logs/argus.cc src/traffic/logs/cicflowmeter.cc
  src/traffic/logs/eve.cc src/traffic/logs/nfdump.cc src/traffic/logs/zeek.cc)
set_source_files_properties(${kernel_sources} ${log_formats} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(neuropulse PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
target_compile_features(neuropulse PUBLIC cxx_std_20)
target_link_libraries(neuropulse PRIVATE Boost::iostreams fmt::fmt hwy::hwy ICU::uc
  nlohmann_json::nlohmann_json OpenSSL::Crypto simdjson::simdjson Threads::Threads
  tomlplusplus::tomlplusplus zstd::libzstd_shared ${CSV_LIBRARY} ${PCAP_LIBRARY})
# The kernels keep arrays of vectors, which SVE's types do not allow. Those CPUs run the NEON code.
set_source_files_properties(${kernel_sources} PROPERTIES
  COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

# With this pass, g++ 12 keeps each integer sum in two registers, and spills them.
set_source_files_properties(src/kernels/int8.cc src/kernels/integer_firing.cc PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>)

set(model_file ${PROJECT_SOURCE_DIR}/models/traffic.model)
set_source_files_properties(src/model/built_in.cc PROPERTIES
  COMPILE_DEFINITIONS NEUROPULSE_MODEL_FILE="${model_file}" OBJECT_DEPENDS ${model_file})

# Only the program has the service, so users of the library need none of these.
if(NEUROPULSE_KAFKA AND rdkafka_FOUND)
  list(FILTER service_sources EXCLUDE REGEX src/service/no_kafka/)
else()
  list(FILTER service_sources EXCLUDE REGEX src/service/kafka/)
endif()
add_library(neuropulse_service STATIC ${service_sources})
compile_by_folder(neuropulse_service ${service_sources})
target_compile_options(neuropulse_service PRIVATE -fstack-protector-strong)
target_include_directories(neuropulse_service PUBLIC src)
target_link_libraries(neuropulse_service PUBLIC neuropulse PRIVATE cereal::cereal fmt::fmt
  nlohmann_json::nlohmann_json PkgConfig::fixbuf PkgConfig::httplib PkgConfig::prometheus
  $<TARGET_NAME_IF_EXISTS:PkgConfig::rdkafka> tomlplusplus::tomlplusplus)

add_executable(neuropulse_cli ${cli_sources})
target_link_libraries(neuropulse_cli PRIVATE neuropulse_service CLI11::CLI11 fmt::fmt)
target_compile_definitions(neuropulse_cli PRIVATE NEUROPULSE_VERSION="${PROJECT_VERSION}")
set_target_properties(neuropulse_cli PROPERTIES OUTPUT_NAME neuropulse)
target_link_options(neuropulse_cli PRIVATE LINKER:-z,relro,-z,now)
compile_by_folder(neuropulse_cli ${cli_sources})
if(SKBUILD)
  install(TARGETS neuropulse_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
elseif(PROJECT_IS_TOP_LEVEL)
  include(GNUInstallDirs)
  install(TARGETS neuropulse_cli COMPONENT program)
  add_subdirectory(packaging)
endif()

if(NEUROPULSE_PYTHON)
  add_subdirectory(python)
endif()

if(NEUROPULSE_TESTS)
  add_subdirectory(bench)
  add_subdirectory(examples EXCLUDE_FROM_ALL)
  add_subdirectory(tests)
endif()
if(NEUROPULSE_FUZZERS)
  add_subdirectory(fuzz)
endif()
