// Scalar code's copies and fills. One warp does each, as a SIMT call.
#pragma once

#include "warpool/simt_call.h"
#include "warpool/tensors.h"

namespace __wp {

constexpr uint32_t copying_threads = 32;

// Sizes are in elements, and a pitch is from one row's start to the next's.
template <class T>
__WP_INLINE void copy_threads(T *to, const T *from, uint64_t rows, uint64_t length, int64_t to_pitch,
                              int64_t from_pitch) {
  __wp_launch_bound(copying_threads);
  for (; rows > 0; rows--, to += to_pitch, from += from_pitch) {
    for (uint64_t i = threadIdx.x; i < length; i += copying_threads) to[i] = from[i];
  }
}

template <class T>
__WP_INLINE void fill_threads(T *to, T value, uint64_t rows, uint64_t length, uint64_t pitch) {
  __wp_launch_bound(copying_threads);
  for (; rows > 0; rows--, to += pitch) {
    for (uint64_t i = threadIdx.x; i < length; i += copying_threads) to[i] = value;
  }
}

// Sizes are in bytes.
template <class T>
__WP_INLINE void copy_rows(T *to, const T *from, uint64_t rows, uint64_t length, int64_t to_pitch,
                           int64_t from_pitch) {
  constexpr int64_t size = sizeof(T);
  asc_vf_call<copy_threads<T>>(copying_threads, to, from, rows, length / size, to_pitch / size,
                               from_pitch / size);
}

template <class T>
__WP_INLINE void fill_rows(T *to, T value, uint64_t rows, uint64_t length, uint64_t pitch) {
  asc_vf_call<fill_threads<T>>(copying_threads, to, value, rows, length, pitch);
}

__WP_INLINE uint64_t whole_blocks(uint64_t bytes) {
  return (bytes + ub_block_bytes - 1) / ub_block_bytes * ub_block_bytes;
}

}  // namespace __wp

namespace AscendC {

constexpr int32_t ONE_BLK_SIZE = __wp::ub_block_bytes;

// A stride is the gap between rows.
struct DataCopyParams {
  uint16_t blockCount, blockLen, srcStride, dstStride;
  __WP_INLINE DataCopyParams(uint16_t rows = 1, uint16_t length = 0, uint16_t from_gap = 0,
                             uint16_t to_gap = 0)
      : blockCount(rows), blockLen(length), srcStride(from_gap), dstStride(to_gap) {}
};

struct DataCopyExtParams {
  uint16_t blockCount;
  uint32_t blockLen;
  int64_t srcStride, dstStride;
  uint32_t rsv;
  __WP_INLINE DataCopyExtParams(uint16_t rows = 1, uint32_t length = 0, int64_t from_gap = 0,
                                int64_t to_gap = 0, uint32_t reserved = 0)
      : blockCount(rows), blockLen(length), srcStride(from_gap), dstStride(to_gap), rsv(reserved) {}
  __WP_INLINE DataCopyExtParams(const DataCopyParams &rows)
      : DataCopyExtParams(rows.blockCount, rows.blockLen, rows.srcStride, rows.dstStride) {}
};

template <class T>
struct DataCopyPadExtParams {
  bool isPad;
  uint8_t leftPadding, rightPadding;
  T paddingValue;
  __WP_INLINE DataCopyPadExtParams(bool fills = false, uint8_t left = 0, uint8_t right = 0, T value = T())
      : isPad(fills), leftPadding(left), rightPadding(right), paddingValue(value) {}
};

// Its value is the element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  __WP_INLINE DataCopyPadParams(bool fills = false, uint8_t left = 0, uint8_t right = 0, uint64_t bits = 0)
      : DataCopyPadExtParams(fills, left, right, bits) {}
};

// Everything is in blocks of 32 bytes.
template <class T>
__WP_INLINE void DataCopy(const __wp::tensor_view<T> &to, const __wp::tensor_view<T> &from,
                          const DataCopyParams &rows) {
  constexpr uint64_t block = __wp::ub_block_bytes;
  const uint64_t bytes = rows.blockLen * block;
  __wp::copy_rows(to.address, from.address, rows.blockCount, bytes, bytes + rows.dstStride * block,
                  bytes + rows.srcStride * block);
}

// As on the chip, a last part of a block is not copied.
template <class T>
__WP_INLINE void DataCopy(const __wp::tensor_view<T> &to, const __wp::tensor_view<T> &from, uint32_t count) {
  const uint64_t bytes = count * sizeof(T) / __wp::ub_block_bytes * __wp::ub_block_bytes;
  __wp::copy_rows(to.address, from.address, 1, bytes, 0, 0);
}

// In the UB, normal rows each start on a block, and compact ones follow each other.
enum class PaddingMode : uint8_t { Normal, Compact };

// Lengths and gaps in global memory are in bytes, and gaps in the UB are in blocks.
template <class T, PaddingMode Mode = PaddingMode::Normal>
__WP_INLINE void DataCopyPad(const LocalTensor<T> &to, const GlobalTensor<T> &from,
                             const DataCopyExtParams &rows, const DataCopyPadExtParams<T> &padding) {
  const uint64_t from_pitch = uint64_t(rows.blockLen) + rows.srcStride;
  if constexpr (Mode == PaddingMode::Compact) {
    __wp::copy_rows(to.address, from.address, rows.blockCount, rows.blockLen, rows.blockLen, from_pitch);
  } else {
    const uint64_t left = padding.leftPadding, end = left + rows.blockLen / sizeof(T);
    const uint64_t row_bytes = __wp::whole_blocks((end + padding.rightPadding) * sizeof(T));
    const uint64_t pitch = row_bytes + rows.dstStride * uint64_t(__wp::ub_block_bytes);
    if (padding.isPad) {
      __wp::fill_rows(to.address, padding.paddingValue, rows.blockCount, row_bytes / sizeof(T),
                      pitch / sizeof(T));
    }
    __wp::copy_rows(to.address + left, from.address, rows.blockCount, rows.blockLen, pitch, from_pitch);
  }
}

// Its last type is deduced so that a list in braces picks the function above.
template <class T, class Padding, std::enable_if_t<std::is_same_v<Padding, DataCopyPadParams>, int> = 0>
__WP_INLINE void DataCopyPad(const LocalTensor<T> &to, const GlobalTensor<T> &from,
                             const DataCopyExtParams &rows, const Padding &padding) {
  const T value = __wp::from_bits<T>(padding.paddingValue);
  DataCopyPad(to, from, rows, {padding.isPad, padding.leftPadding, padding.rightPadding, value});
}

template <class T, PaddingMode Mode = PaddingMode::Normal>
__WP_INLINE void DataCopyPad(const GlobalTensor<T> &to, const LocalTensor<T> &from,
                             const DataCopyExtParams &rows) {
  const uint64_t normal_pitch =
      __wp::whole_blocks(rows.blockLen) + rows.srcStride * uint64_t(__wp::ub_block_bytes);
  __wp::copy_rows(to.address, from.address, rows.blockCount, rows.blockLen,
                  uint64_t(rows.blockLen) + rows.dstStride,
                  Mode == PaddingMode::Compact ? rows.blockLen : normal_pitch);
}

template <class T>
__WP_INLINE void Duplicate(const LocalTensor<T> &to, std::type_identity_t<T> value, uint32_t count) {
  __wp::fill_rows(to.address, value, 1, count, 0);
}

template <class T>
__WP_INLINE void InitGlobalMemory(const GlobalTensor<T> &to, uint64_t count, std::type_identity_t<T> value) {
  __wp::fill_rows(to.address, value, 1, count, 0);
}

template <class T>
__WP_INLINE void Fill(const GlobalTensor<T> &to, uint64_t count, std::type_identity_t<T> value) {
  InitGlobalMemory(to, count, value);
}

template <class T>
__WP_INLINE void InitOutput(const GlobalTensor<T> &to, uint64_t count, std::type_identity_t<T> value = T()) {
  InitGlobalMemory(to, count, value);
}

}  // namespace AscendC
