# Installs the library with its headers, a CMake package and a pkg-config file, and has CPack make a .deb.
# Nothing installed holds the prefix, so it can be moved.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/teamla)

install(TARGETS teamla EXPORT teamla-targets)
install(FILES include/teamla/constants.h include/teamla/kernel.h include/teamla/teamla.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/teamla)
# kernel.h needs none of the library's own kernels.
install(DIRECTORY kernels DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/teamla FILES_MATCHING PATTERN *.h
        REGEX "/(batch|tests|kernel[s_][a-z]*[.]h|methods[.]h|subgroup[s_][a-z]*[.]h)$" EXCLUDE)

install(EXPORT teamla-targets NAMESPACE teamla:: DESTINATION ${package_folder})
write_basic_package_version_file(teamla-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES host/teamla-config.cmake ${PROJECT_BINARY_DIR}/teamla-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH path_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(host/teamla.pc.in teamla.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/teamla.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md CHANGELOG.md TYPE DOC)
  install(DIRECTORY docs TYPE DOC PATTERN __pycache__ EXCLUDE)

  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package.cmake)
  set(CPACK_TEAMLA_BUILD ${PROJECT_BINARY_DIR})
  set(CPACK_TEAMLA_STRIP ${CMAKE_STRIP})
  set(CPACK_PACKAGE_CONTACT "The teamla project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The library, its headers, the teamla command and the manual.")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-opencl-dev | opencl-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # also has dpkg run ldconfig
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  include(CPack)
endif()
