add_executable(aerofoils aerofoils.c)
target_link_libraries(aerofoils PRIVATE teamla::teamla)
