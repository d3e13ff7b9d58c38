# embed_text(TARGET FILE NAME)
#
# Lets the target include "FILE.h", which has the text of the project's FILE as the string_view NAME.
function(embed_text target file name)
  set(source ${PROJECT_SOURCE_DIR}/${file})
  set(root ${PROJECT_BINARY_DIR}/embedded)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT ${root}/${file}.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace neuropulse {
inline constexpr std::string_view @name@ = R"embedded(@text@)embedded";
}
]])
  target_include_directories(${target} PRIVATE ${root})
endfunction()
