// Qualifiers and predefined macros.
#pragma once

#include "warpool/builtins.h"

#undef __CUDA_ARCH__
#define __NPU_ARCH__ 3510
#define __CCE_AICORE__ 310

// The compiler reads these after preprocessing. They are macros only so that #ifdef finds them.
#define __global__ __global__
#define __aicore__ __aicore__
#define __vector__ __vector__
#define __simt_vf__ __simt_vf__
#define __simt_callee__ __simt_callee__
#define __callee__ __callee__
#define __ubuf__ __ubuf__
#define LAUNCH_BOUND(...) __launch_bounds__(__VA_ARGS__)

#define __host__
#define __gm__
#define __local_mem__
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define GM_ADDR __gm__ uint8_t *

#define likely(condition) (!!(condition))
#define unlikely(condition) (!!(condition))

// Without debug information, a function's instructions take the line of the user's call.
#define __WP_INLINE __attribute__((always_inline, nodebug)) inline

namespace __wp {
__WP_INLINE constexpr void check(bool holds) {
  if (!__builtin_is_constant_evaluated() || !holds) __wp_assert(holds);
}
}  // namespace __wp

#define assert(condition, ...) __wp::check(static_cast<bool>(condition))
#define ascendc_assert assert
// Only the vendor's debugger reads these, so their conditions may not even compile.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
__WP_INLINE void __trap() { __wp_assert(false); }
