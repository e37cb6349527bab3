// Scalar code's views of global memory and of the UB.
#pragma once

#include "warpool/traits.h"

namespace __wp {
constexpr uint32_t ub_block_bytes = 32;

template <class T>
struct tensor_view {
  using PrimType = T;
  T *address;
  uint64_t count;

  __WP_INLINE tensor_view(T *address = nullptr, uint64_t count = 0) : address(address), count(count) {}
  __WP_INLINE T *GetPhyAddr(uint64_t offset = 0) const { return address + offset; }
  __WP_INLINE std::remove_cv_t<T> GetValue(uint64_t index) const { return address[index]; }
  __WP_INLINE void SetValue(uint64_t index, std::remove_cv_t<T> value) const { address[index] = value; }
  __WP_INLINE T &operator()(uint64_t index) const { return address[index]; }
  __WP_INLINE uint64_t count_from(uint64_t offset) const { return offset < count ? count - offset : 0; }
};
}  // namespace __wp

namespace AscendC {

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT };

template <class T>
struct GlobalTensor : __wp::tensor_view<T> {
  __WP_INLINE GlobalTensor(T *address = nullptr, uint64_t count = 0) : __wp::tensor_view<T>(address, count) {}
  __WP_INLINE void SetGlobalBuffer(T *address, uint64_t count = 0) { *this = {address, count}; }
  __WP_INLINE uint64_t GetSize() const { return this->count; }
  __WP_INLINE void SetL2CacheHint(CacheMode) {}
  __WP_INLINE GlobalTensor operator[](uint64_t offset) const {
    return {this->address + offset, this->count_from(offset)};
  }
  template <class U>
  __WP_INLINE GlobalTensor<U> ReinterpretCast() const {
    return {(U *)this->address, this->count * sizeof(T) / sizeof(U)};
  }
};

template <class T>
struct LocalTensor : __wp::tensor_view<T> {
  __WP_INLINE LocalTensor(T *address = nullptr, uint64_t count = 0) : __wp::tensor_view<T>(address, count) {}
  __WP_INLINE uint32_t GetSize() const { return this->count; }
  __WP_INLINE uint32_t GetLength() const { return this->count * sizeof(T); }
  __WP_INLINE void SetSize(uint32_t count) { this->count = count; }
  __WP_INLINE LocalTensor operator[](uint64_t offset) const {
    return {this->address + offset, this->count_from(offset)};
  }
  template <class U>
  __WP_INLINE LocalTensor<U> ReinterpretCast() const {
    return {(U *)this->address, this->count * sizeof(T) / sizeof(U)};
  }
};

// A list argument is a count, and then that many pointers.
class ListTensorDesc {
 public:
  __WP_INLINE ListTensorDesc(const void *list = nullptr, uint32_t = 0, uint32_t = 0) { Init(list); }
  __WP_INLINE void Init(const void *list, uint32_t = 0, uint32_t = 0) { words = (const uint64_t *)list; }
  __WP_INLINE uint32_t GetSize() const { return words[0]; }
  template <class T>
  __WP_INLINE T *GetDataPtr(uint32_t index) const {
    return ((T *const *)(words + 1))[index];
  }

 private:
  const uint64_t *words;
};

}  // namespace AscendC
