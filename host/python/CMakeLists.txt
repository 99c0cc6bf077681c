# The package is its Python files and the shared library beside them.

if(SKBUILD) # pip is building a wheel, which can hold no links
  set_property(TARGET teamla PROPERTY VERSION)
  set_property(TARGET teamla PROPERTY SOVERSION)
  install(TARGETS teamla DESTINATION teamla)
elseif(BUILD_SHARED_LIBS) # for PYTHONPATH=build/python
  set(package ${PROJECT_BINARY_DIR}/python/teamla)
  file(REMOVE_RECURSE ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS teamla/*.py)
  foreach(file IN LISTS modules ITEMS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libteamla.so)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
