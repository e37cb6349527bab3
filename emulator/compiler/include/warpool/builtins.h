// All that the language's headers ask of the machine. The lowering turns each call into one instruction, so
// an enumeration's value must be a constant.
#pragma once

// clang takes every call for convergent, and later versions then never share two calls' results.
#if __has_attribute(noconvergent)
#define __WP_PURE __attribute__((const, nothrow, noconvergent))
#else
#define __WP_PURE __attribute__((const, nothrow))
#endif
// Two barriers on the sides of a branch must stay two.
#define __WP_CONVERGENT __attribute__((convergent, nothrow, nomerge))

// These match emulator/base/opcodes.h.
enum __wp_number { __WP_SIGNED, __WP_UNSIGNED, __WP_FLOAT, __WP_HALF, __WP_BFLOAT16, __WP_BOOL, __WP_OPAQUE };
enum __wp_coordinate_kind { __WP_THREAD_INDEX, __WP_BLOCK_DIM, __WP_BLOCK_INDEX, __WP_GRID_DIM };
enum __wp_shuffle_kind { __WP_SHUFFLE_INDEX, __WP_SHUFFLE_UP, __WP_SHUFFLE_DOWN, __WP_SHUFFLE_XOR };
enum __wp_combine {
  __WP_ADD,
  __WP_MIN,
  __WP_MAX,
  __WP_SUB,
  __WP_AND,
  __WP_OR,
  __WP_XOR,
  __WP_INCREMENT,
  __WP_DECREMENT,
  __WP_EXCHANGE,
  __WP_SWAP
};

extern "C" {
__WP_PURE unsigned __wp_coordinate(int coordinate, int axis);
__WP_PURE unsigned long __wp_tiling_key();

// An argument of the launch. A number's bits are zero-extended. A parameter that is a class is a pointer to
// it.
__WP_PURE unsigned long __wp_number_argument(int parameter);
__WP_PURE void *__wp_pointer_argument(int parameter);

// These three only describe, and their arguments are constants. `__wp_entry`, where a program starts, calls
// the first once and the second for each parameter in order; `bytes` is 0 for an opaque one. The third stands
// in an entry or a SIMT function, for its launch bound.
void __wp_describe_entry(const char *name);
void __wp_describe_parameter(const char *name, bool is_pointer, int number, int bytes);
void __wp_launch_bound(unsigned threads);

// A `__ubuf__` variable. Calls with the same `identity`, the address of some global, give the same array.
__WP_PURE void *__wp_static_ub(const void *identity, const char *name, unsigned long bytes,
                               unsigned long alignment);
__WP_PURE void *__wp_dynamic_ub(const char *name);
void *__wp_ub_allocate(unsigned bytes);
void __wp_ub_release();

// Scalar code calls `function(arguments...)` between these two, and that call runs on every thread. It is
// never inlined by clang.
__WP_CONVERGENT void __wp_fork(unsigned x, unsigned y, unsigned z);
__WP_CONVERGENT void __wp_join();

__WP_CONVERGENT void __wp_barrier();
__WP_CONVERGENT void __wp_sync_all();
void __wp_fence(int for_device);
__WP_CONVERGENT unsigned __wp_ballot(bool holds);
__WP_CONVERGENT unsigned __wp_shuffle(int kind, unsigned bits, unsigned lane, unsigned width);
__WP_CONVERGENT unsigned __wp_reduce(int combine, int number, unsigned bits);
unsigned __wp_atomic32(int combine, int number, int bytes, volatile void *address, unsigned bits,
                       unsigned expected);
unsigned long __wp_atomic64(int combine, int number, volatile void *address, unsigned long bits,
                            unsigned long expected);
void __wp_assert(bool holds);

__WP_PURE unsigned __wp_multiply_high32(unsigned a, unsigned b);
__WP_PURE unsigned long __wp_multiply_high64(unsigned long a, unsigned long b);
__WP_PURE float __wp_half_to_float(unsigned short bits);
__WP_PURE unsigned short __wp_float_to_half(float value);
__WP_PURE unsigned short __wp_float_to_bfloat16(float value);

// These go toward zero and saturate, and a NaN gives 0.
__WP_PURE int __wp_float_to_int32(float value);
__WP_PURE unsigned __wp_float_to_uint32(float value);
__WP_PURE long __wp_float_to_int64(float value);
__WP_PURE unsigned long __wp_float_to_uint64(float value);

// And `float __wp_math_NAME(float[, float])` for each function in opcodes.h's WP_UNARY_MATH and
// WP_BINARY_MATH.
}
