// Scalar code's place among the blocks, and its barriers. Everything runs in order here, so only SyncAll does
// anything.
#pragma once

#include "warpool/math.h"
#include "warpool/pipe.h"
#include "warpool/threads.h"

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

__WP_INLINE void pipe_barrier(pipe_t) {}

__WP_INLINE int64_t get_block_idx() { return blockIdx.x; }
__WP_INLINE int64_t get_block_num() { return gridDim.x; }

namespace __wp {
template <int Coordinate>
struct block_coordinate {
  __WP_INLINE operator int64_t() const { return coordinate<Coordinate, 0>(); }
};
}  // namespace __wp

constexpr __wp::block_coordinate<__WP_BLOCK_INDEX> block_idx{};
constexpr __wp::block_coordinate<__WP_GRID_DIM> block_num{};

namespace AscendC {

constexpr int32_t AIC = 1, AIV = 2, g_coreType = AIV;
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)

__WP_INLINE int64_t GetBlockIdx() { return blockIdx.x; }
__WP_INLINE int64_t GetBlockNum() { return gridDim.x; }

template <bool IsVectorOnly = true>
__WP_INLINE void SyncAll() {
  __wp_sync_all();
}

enum class MemDsbT { ALL, DDR, UB, SEQ };
template <MemDsbT Memory>
__WP_INLINE void DataSyncBarrier() {}
template <pipe_t Pipe>
__WP_INLINE void PipeBarrier() {}
template <HardEvent Event>
__WP_INLINE void SetFlag(int32_t) {}
template <HardEvent Event>
__WP_INLINE void WaitFlag(int32_t) {}

enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
template <class T, CacheLine Lines, DcciDst Destination = DcciDst::CACHELINE_OUT>
__WP_INLINE void DataCacheCleanAndInvalid(const __wp::tensor_view<T> &) {}

__WP_INLINE GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return workspace; }
__WP_INLINE void SetSysWorkspace(GM_ADDR) {}
__WP_INLINE constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b ? (int64_t(a) + b - 1) / b : 0; }
__WP_INLINE int64_t ScalarCountLeadingZero(uint64_t bits) { return __clzll(bits); }
template <int Bit>
__WP_INLINE int64_t ScalarGetCountOfValue(uint64_t bits) {
  return __popcll(Bit ? bits : ~bits);
}
__WP_INLINE void InitSocState() {}
__WP_INLINE void Trap() { __wp_assert(false); }

}  // namespace AscendC
