include(CMakePackageConfigHelpers)

install(FILES neuropulse.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT manual)
install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
  RENAME neuropulse COMPONENT program)
install(FILES grafana.json wazuh_rules.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/neuropulse
  COMPONENT program)

install(TARGETS neuropulse EXPORT targets ARCHIVE COMPONENT library
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ../include/neuropulse TYPE INCLUDE COMPONENT library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/neuropulse)
install(EXPORT targets FILE neuropulse-targets.cmake NAMESPACE neuropulse::
  DESTINATION ${package_folder} COMPONENT library)
write_basic_package_version_file(neuropulse-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES neuropulse-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/neuropulse-config-version.cmake
  DESTINATION ${package_folder} COMPONENT library)

# These are for the .deb alone, so `cmake --install` writes nothing outside its prefix.
set(debian COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES watch.toml DESTINATION /etc/neuropulse PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ ${debian})
install(FILES logrotate DESTINATION /etc/logrotate.d RENAME neuropulse ${debian})
install(FILES neuropulse.service DESTINATION /lib/systemd/system ${debian})
install(FILES debian/copyright ../CHANGELOG.md ../README.md DESTINATION share/doc/neuropulse ${debian})
install(DIRECTORY ../docs DESTINATION share/doc/neuropulse ${debian})
function(install_gzipped file folder)
  cmake_path(GET file FILENAME name)
  file(ARCHIVE_CREATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name}.gz
    PATHS ${CMAKE_CURRENT_SOURCE_DIR}/${file} FORMAT raw COMPRESSION GZip COMPRESSION_LEVEL 9)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.gz DESTINATION ${folder} ${debian})
endfunction()
install_gzipped(neuropulse.1 share/man/man1)
install_gzipped(debian/changelog share/doc/neuropulse)

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL program debian)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The NeuroPulse project <neuropulse@example.invalid>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "network intrusion detector that learns without forgetting")
set(CPACK_PACKAGE_DESCRIPTION "It reads an interface, a capture, a flow log, NetFlow or Kafka, and names who
is scanning, flooding, guessing passwords, beaconing or tunnelling, and why.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, procps")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS logrotate)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(file conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/${file})
endforeach()
include(CPack)
