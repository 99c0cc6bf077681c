# Another project's use of teamla: fetched if TEAMLA_URL is given, and else installed.
cmake_minimum_required(VERSION 3.22)
project(consumer C CXX)

add_executable(app app.c)
add_executable(app_cpp app.cpp)
add_executable(team_of_one team_of_one.c)

if(TEAMLA_URL)
  include(FetchContent)
  FetchContent_Declare(teamla GIT_REPOSITORY ${TEAMLA_URL} GIT_TAG main)
  FetchContent_MakeAvailable(teamla)
  target_link_libraries(app PRIVATE teamla::teamla)
else()
  find_package(teamla 1 REQUIRED)
  target_link_libraries(app PRIVATE teamla::teamla)
endif()
target_link_libraries(app_cpp PRIVATE teamla::teamla)
target_link_libraries(team_of_one PRIVATE teamla::teamla)
