// A thread's place, its block's barrier, fences and cache hints.
#pragma once

#include "warpool/traits.h"

struct dim3 {
  uint32_t x, y, z;
  __WP_INLINE constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};

namespace __wp {
template <int Coordinate>
struct coordinates {
  __declspec(property(get = along_x)) uint32_t x;
  __declspec(property(get = along_y)) uint32_t y;
  __declspec(property(get = along_z)) uint32_t z;
  __WP_INLINE static uint32_t along_x() { return __wp_coordinate(Coordinate, 0); }
  __WP_INLINE static uint32_t along_y() { return __wp_coordinate(Coordinate, 1); }
  __WP_INLINE static uint32_t along_z() { return __wp_coordinate(Coordinate, 2); }
  __WP_INLINE operator dim3() const { return dim3(along_x(), along_y(), along_z()); }
};

template <int Coordinate, int Axis>
__WP_INLINE uint32_t coordinate() {
  static_assert(Axis >= 0 && Axis < 3, "the axis must be 0, 1 or 2");
  return __wp_coordinate(Coordinate, Axis);
}
}  // namespace __wp

constexpr __wp::coordinates<__WP_THREAD_INDEX> threadIdx{};
constexpr __wp::coordinates<__WP_BLOCK_DIM> blockDim{};
constexpr __wp::coordinates<__WP_BLOCK_INDEX> blockIdx{};
constexpr __wp::coordinates<__WP_GRID_DIM> gridDim{};
constexpr int32_t warpSize = 32;

__WP_INLINE void asc_syncthreads() { __wp_barrier(); }
__WP_INLINE void asc_threadfence() { __wp_fence(true); }
__WP_INLINE void asc_threadfence_block() { __wp_fence(false); }
__WP_INLINE void __threadfence() { __wp_fence(true); }
__WP_INLINE void __threadfence_block() { __wp_fence(false); }
// clang has a built-in of this name.
#define __syncthreads asc_syncthreads

template <class T>
__WP_INLINE std::remove_cv_t<T> asc_ldcg(T *address) {
  return *address;
}
template <class T>
__WP_INLINE std::remove_cv_t<T> asc_ldca(T *address) {
  return *address;
}
template <class T>
__WP_INLINE void asc_stcg(T *address, std::remove_cv_t<T> value) {
  *address = value;
}
template <class T>
__WP_INLINE void asc_stwt(T *address, std::remove_cv_t<T> value) {
  *address = value;
}
__WP_INLINE void __builtin_cce_dcci(const volatile void *, int, int = 0) {}

namespace AscendC::Simt {
using Dim3 = ::dim3;

template <int Axis = 0>
__WP_INLINE uint32_t GetThreadIdx() {
  return __wp::coordinate<__WP_THREAD_INDEX, Axis>();
}
template <int Axis = 0>
__WP_INLINE uint32_t GetThreadNum() {
  return __wp::coordinate<__WP_BLOCK_DIM, Axis>();
}
__WP_INLINE uint32_t GetBlockIdx() { return blockIdx.x; }
__WP_INLINE uint32_t GetBlockNum() { return gridDim.x; }
__WP_INLINE int32_t GetWarpSize() { return warpSize; }
__WP_INLINE void ThreadBarrier() { __wp_barrier(); }
__WP_INLINE void ThreadFence() { __wp_fence(true); }
}  // namespace AscendC::Simt
