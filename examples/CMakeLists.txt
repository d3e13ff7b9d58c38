cmake_minimum_required(VERSION 3.25)
project(list_incidents LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(neuropulse 0.1 REQUIRED)
endif()
add_executable(list_incidents list_incidents.cc)
target_link_libraries(list_incidents PRIVATE neuropulse::neuropulse)
