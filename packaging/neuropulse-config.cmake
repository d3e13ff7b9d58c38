# The library is static, so its users link what it does.
include(CMakeFindDependencyMacro)
find_dependency(Boost COMPONENTS iostreams)
find_dependency(fmt)
find_dependency(hwy)
find_dependency(ICU COMPONENTS uc)
find_dependency(nlohmann_json)
find_dependency(OpenSSL COMPONENTS Crypto)
find_dependency(simdjson)
find_dependency(Threads)
find_dependency(tomlplusplus)
find_dependency(zstd)

include(${CMAKE_CURRENT_LIST_DIR}/neuropulse-targets.cmake)
