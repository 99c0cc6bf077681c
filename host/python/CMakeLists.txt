# The package is its Python files, the extension module, and the shared library beside them.

if(SKBUILD)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
elseif(BUILD_SHARED_LIBS)
  find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
endif()
if(NOT Python_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
Python_add_library(teamla-python MODULE ${sources})
target_link_libraries(teamla-python PRIVATE teamla)
target_compile_options(teamla-python PRIVATE -Wno-missing-field-initializers)
set_target_properties(teamla-python PROPERTIES OUTPUT_NAME _native C_VISIBILITY_PRESET hidden)
if(SKBUILD AND NOT SKBUILD_SABI_COMPONENT) # a free-threaded Python has no stable ABI
  set_target_properties(teamla-python PROPERTIES SUFFIX .${SKBUILD_SOABI}.so)
else()
  set_target_properties(teamla-python PROPERTIES SUFFIX .abi3.so)
  target_compile_definitions(teamla-python PRIVATE Py_LIMITED_API=0x030A0000)
endif()

if(SKBUILD) # pip is building a wheel, which can hold no links
  set_property(TARGET teamla PROPERTY VERSION)
  set_property(TARGET teamla PROPERTY SOVERSION)
  set_property(TARGET teamla-python PROPERTY INSTALL_RPATH $ORIGIN)
  install(TARGETS teamla teamla-python DESTINATION teamla)
else() # for PYTHONPATH=build/python
  set(package ${PROJECT_BINARY_DIR}/python/teamla)
  file(REMOVE_RECURSE ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB members CONFIGURE_DEPENDS teamla/*)
  foreach(file IN LISTS members ITEMS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/_native.abi3.so)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
