// Votes, shuffles and reductions among the active lanes of a warp.
#pragma once

#include "warpool/entry.h"
#include "warpool/threads.h"

namespace __wp {
template <int Kind, class T>
__WP_INLINE T shuffle(T value, uint32_t lane, uint32_t width) {
  static_assert(sizeof(T) <= 8, "a shuffle moves at most 8 bytes");
  const uint64_t bits = to_bits(value), low = __wp_shuffle(Kind, bits, lane, width);
  if (sizeof(T) < 8) return from_bits<T>(low);
  return from_bits<T>(uint64_t(__wp_shuffle(Kind, bits >> 32, lane, width)) << 32 | low);
}

template <int Combine, class T>
__WP_INLINE T reduce(T value) {
  static_assert(is_any<T, int32_t, uint32_t, float, half>,
                "a warp reduction takes int32_t, uint32_t, float or half");
  constexpr int kind = number_kind<T>();
  return from_bits<T>(__wp_reduce(Combine, kind, to_bits(value)));
}
}  // namespace __wp

__WP_INLINE int32_t laneid() {
  return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}
__WP_INLINE uint32_t lanemask_eq() { return 1u << laneid(); }
__WP_INLINE uint32_t lanemask_ge() { return ~0u << laneid(); }
__WP_INLINE uint32_t lanemask_gt() { return ~1u << laneid(); }
__WP_INLINE uint32_t lanemask_lt() { return ~lanemask_ge(); }
__WP_INLINE uint32_t lanemask_le() { return ~lanemask_gt(); }

// Each has an older name in Simt.
#define __WP_VOTE(Result, name, older, parameters, value) \
  __WP_INLINE Result name parameters { return value; }    \
  namespace AscendC::Simt {                               \
  __WP_INLINE Result older parameters { return value; }   \
  }
__WP_VOTE(uint32_t, asc_ballot, WarpBallotSync, (int32_t holds), __wp_ballot(holds))
__WP_VOTE(uint32_t, asc_activemask, WarpActiveMask, (), __wp_ballot(true))
__WP_VOTE(int32_t, asc_any, WarpAnySync, (int32_t holds), __wp_ballot(holds) != 0)
__WP_VOTE(int32_t, asc_all, WarpAllSync, (int32_t holds), __wp_ballot(!holds) == 0)
#undef __WP_VOTE

#define __WP_SHUFFLE(name, kind)                                         \
  template <class T>                                                     \
  __WP_INLINE T name(T value, uint32_t lane, int32_t width = warpSize) { \
    return __wp::shuffle<kind>(value, lane, width);                      \
  }
#define __WP_REDUCE(name, combine)       \
  template <class T>                     \
  __WP_INLINE T name(T value) {          \
    return __wp::reduce<combine>(value); \
  }

__WP_SHUFFLE(asc_shfl, __WP_SHUFFLE_INDEX)
__WP_SHUFFLE(asc_shfl_up, __WP_SHUFFLE_UP)
__WP_SHUFFLE(asc_shfl_down, __WP_SHUFFLE_DOWN)
__WP_SHUFFLE(asc_shfl_xor, __WP_SHUFFLE_XOR)
__WP_SHUFFLE(__shfl, __WP_SHUFFLE_INDEX)
__WP_SHUFFLE(__shfl_up, __WP_SHUFFLE_UP)
__WP_SHUFFLE(__shfl_down, __WP_SHUFFLE_DOWN)
__WP_SHUFFLE(__shfl_xor, __WP_SHUFFLE_XOR)
__WP_REDUCE(asc_reduce_add, __WP_ADD)
__WP_REDUCE(asc_reduce_max, __WP_MAX)
__WP_REDUCE(asc_reduce_min, __WP_MIN)

namespace AscendC::Simt {
__WP_SHUFFLE(WarpShflSync, __WP_SHUFFLE_INDEX)
__WP_SHUFFLE(WarpShflUpSync, __WP_SHUFFLE_UP)
__WP_SHUFFLE(WarpShflDownSync, __WP_SHUFFLE_DOWN)
__WP_SHUFFLE(WarpShflXorSync, __WP_SHUFFLE_XOR)
__WP_REDUCE(WarpReduceAddSync, __WP_ADD)
__WP_REDUCE(WarpReduceMaxSync, __WP_MAX)
__WP_REDUCE(WarpReduceMinSync, __WP_MIN)
}  // namespace AscendC::Simt

#undef __WP_REDUCE
#undef __WP_SHUFFLE
