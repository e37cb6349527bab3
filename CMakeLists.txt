cmake_minimum_required(VERSION 3.22)
project(warpool VERSION 0.2.0 LANGUAGES C
        DESCRIPTION "Emulator service for Ascend NPU pooling kernels and their tilings")

option(WARPOOL_EMULATOR_ONLY "Build the emulator and its suites, without the daemon and clients" OFF)
option(WARPOOL_TESTS "Build the test suites" ON)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(CompilerOptions)
find_package(PkgConfig REQUIRED)

add_subdirectory(emulator)
if(NOT WARPOOL_EMULATOR_ONLY)
  add_subdirectory(protocol)
  add_subdirectory(server)
  add_subdirectory(clients)
  add_subdirectory(packaging)
  include(PythonPackage)
endif()
if(WARPOOL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
