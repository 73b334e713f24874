# A C++ program and a C++ component, built against an installed Moor.
cmake_minimum_required(VERSION 3.13)
project(user CXX)
find_package(moor ${WANTED} REQUIRED)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-Wall -Werror)

add_executable(user user.cpp)
target_link_libraries(user PRIVATE moor::moor)

add_library(mca_mpool_plus MODULE plus.cpp)
set_target_properties(mca_mpool_plus PROPERTIES PREFIX "")
target_link_libraries(mca_mpool_plus PRIVATE moor::moor)
