# Builds the examples against an installed Tercel: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.16)
project(tercel_examples C CXX)
find_package(tercel 0.1 REQUIRED)
find_package(Threads REQUIRED)

foreach(source hello.c hello.cpp rule_engine.cpp server.cpp)
  string(REPLACE "." "_" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} tercel::tercel Threads::Threads)
endforeach()
