# The layers of the library, from the bottom up. docs/architecture.md gives the job of each.
add_layer(base base LINKS fmt::fmt Threads::Threads)
add_layer(io io USES base LINKS Boost::iostreams ICU::uc nlohmann_json::nlohmann_json
  tomlplusplus::tomlplusplus ZLIB::ZLIB zstd::libzstd_shared ${ZIP_LIBRARY})
add_layer(kernels snn/kernels USES base LINKS hwy::hwy)
add_layer(model snn/model USES io kernels)
add_layer(inference snn/inference USES model)
add_layer(evaluation snn/evaluation USES io)
add_layer(training snn/training USES evaluation inference)
add_layer(continual snn/continual USES training)
add_layer(tables tables USES io LINKS simdjson::simdjson ${CSV_LIBRARY})
add_layer(net net USES io LINKS OpenSSL::Crypto ${PSL_LIBRARY})
add_layer(names names USES net LINKS absl::flat_hash_map)
add_layer(decode decode ALSO protocols USES net)
add_layer(sources sources ALSO logs USES decode names tables LINKS ${PCAP_LIBRARY})
add_layer(features features USES net)
add_layer(relations relations USES features inference names LINKS absl::flat_hash_set)
add_layer(intel intel USES relations LINKS absl::flat_hash_map)
add_layer(incidents incidents USES intel)
add_layer(store store USES incidents sources LINKS SQLiteCpp)
add_layer(pipeline pipeline USES store)
add_layer(teaching teaching USES continual pipeline)
add_layer(outputs outputs USES evaluation incidents)
embed_text(layer_outputs web/report.css kReportCss)
embed_text(layer_outputs web/report.js kReportJs)
add_layer(simulate simulate ALSO traffic hosts USES decode outputs)
add_layer(api api USES outputs simulate teaching)
add_library_of_layers(neuropulse base io kernels model inference evaluation training continual
  tables net names decode sources features relations intel incidents store pipeline teaching outputs
  simulate api)
add_library(neuropulse::neuropulse ALIAS neuropulse)
target_include_directories(neuropulse PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(neuropulse PUBLIC cxx_std_20)

# Only the program has the service, so users of the library need none of its libraries.
if(NEUROPULSE_KAFKA AND rdkafka_FOUND)
  set(kafka kafka)
  set(kafka_library PkgConfig::rdkafka)
else()
  set(kafka no_kafka)
endif()
add_compile_options(-fstack-protector-strong)
add_layer(telemetry telemetry USES io)
add_layer(live sources/live ALSO follow netflow USES sources telemetry LINKS PkgConfig::fixbuf)
add_layer(sinks outputs/sinks USES net)
add_layer(monitor outputs/monitor USES net telemetry
  LINKS PkgConfig::microhttpd PkgConfig::prometheus)
add_layer(watch apps/watch ALSO ${kafka} USES api live monitor sinks
  LINKS cereal::cereal ${kafka_library})
add_library_of_layers(neuropulse_service telemetry live sinks monitor watch)
target_link_libraries(neuropulse_service PUBLIC neuropulse)

add_layer(cli apps/cli USES watch LINKS CLI11::CLI11)
target_compile_definitions(layer_cli PRIVATE NEUROPULSE_VERSION="${PROJECT_VERSION}")
add_executable(neuropulse_cli $<TARGET_OBJECTS:layer_cli>)
target_link_libraries(neuropulse_cli PRIVATE neuropulse_service)
target_link_options(neuropulse_cli PRIVATE LINKER:-z,relro,-z,now)
set_target_properties(neuropulse_cli PROPERTIES OUTPUT_NAME neuropulse
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Highway includes each kernel once for each target, and the formats all name their fields alike.
file(GLOB kernels CONFIGURE_DEPENDS snn/kernels/*.cc)
set(log_formats argus.cc cicflowmeter.cc eve.cc nfdump.cc zeek.cc)
list(TRANSFORM log_formats PREPEND sources/logs/)
set_source_files_properties(${kernels} ${log_formats} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The kernels keep arrays of vectors, which SVE's types do not allow. Those CPUs run the NEON code.
target_compile_definitions(layer_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
# With this pass, g++ 12 keeps each integer sum in two registers, and spills them.
set_source_files_properties(snn/kernels/int8.cc snn/kernels/integer_firing.cc PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>)

set(model_file ${PROJECT_SOURCE_DIR}/models/traffic.model)
set_source_files_properties(api/built_in.cc PROPERTIES
  COMPILE_DEFINITIONS NEUROPULSE_MODEL_FILE="${model_file}" OBJECT_DEPENDS ${model_file})
