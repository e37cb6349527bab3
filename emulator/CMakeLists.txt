# Types and names that clients share with the daemon. It holds no kernel.
add_library(wp_base STATIC base/binding.c base/bytecode.c base/command_line.c base/constants.c base/error.c
                           base/histogram.c base/job.c base/names.c base/tensor.c)
target_link_libraries(wp_base PUBLIC m)

add_subdirectory(compiler)

find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS chips/*.c device/*.c fused/*.c host/*.c model/*.c ops/*.c runtime/*.c)
file(GLOB_RECURSE vector_sources CONFIGURE_DEPENDS *.vec.c)
list(FILTER sources EXCLUDE REGEX "\\.vec\\.c$")

add_library(wp_emulator STATIC ${sources})
target_link_libraries(wp_emulator PUBLIC wp_base PRIVATE OpenMP::OpenMP_C PkgConfig::XXHASH m)

include(BuiltInKernels)
add_built_in_kernel(ops/pool/simt/max_pool3d.asc INDICES)
add_built_in_kernel(ops/pool/simt/max_pool_backward.asc INDICES)
add_built_in_kernel(ops/pool/simt/adaptive_max_pool.asc INDICES)
add_built_in_kernel(ops/pool/simt/avg_pool.asc)
add_built_in_kernel(ops/pool/simt/avg_pool_backward.asc)

# Each *.vec.c is compiled once per host instruction set; host/lanes.h picks the primitives.
function(add_vector_build isa)
  add_library(wp_vector_${isa} OBJECT ${vector_sources})
  target_compile_options(wp_vector_${isa} PRIVATE ${ARGN})
  target_compile_definitions(wp_vector_${isa} PRIVATE WP_HOST_${isa})
  target_sources(wp_emulator PRIVATE $<TARGET_OBJECTS:wp_vector_${isa}>)
endfunction()

# The device's lane loops are plain C for the compiler to vectorise. These options change no result.
set(lane_options -O3 -fopenmp-simd -fno-math-errno -fno-trapping-math)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  list(APPEND lane_options -Wno-pass-failed) # some hosts have no vector form of some operations
endif()
set_source_files_properties(device/simt/counting.vec.c device/simt/memory.vec.c device/simt/values.vec.c device/vector/loops.vec.c
                            PROPERTIES COMPILE_OPTIONS "${lane_options}")

add_vector_build(PORTABLE)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2_flags -mavx2 -mfma -mf16c -mbmi2)
  add_vector_build(AVX2 ${avx2_flags})
  add_vector_build(AVX512 ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
endif()
