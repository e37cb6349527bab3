// Scalar code's buffers and queues in the UB. Each buffer has bounds of its own.
#pragma once

#include "warpool/tensors.h"

namespace __wp {
struct ub_buffer {
  void *address;
  uint32_t bytes;

  __WP_INLINE ub_buffer() : address(nullptr), bytes(0) {}
  __WP_INLINE void allocate(uint32_t wanted) {
    address = __wp_ub_allocate(wanted);
    bytes = (wanted + ub_block_bytes - 1) / ub_block_bytes * ub_block_bytes;
  }
  template <class T>
  __WP_INLINE AscendC::LocalTensor<T> view() const {
    return {static_cast<T *>(address), bytes / sizeof(T)};
  }
};
}  // namespace __wp

namespace AscendC {

enum class TPosition { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC };
using QuePosition = TPosition;
enum class Hardware { GM, UB };

template <TPosition Position = TPosition::VECCALC>
struct TBuf {
  __wp::ub_buffer buffer;

  __WP_INLINE TBuf() {}
  template <class T>
  __WP_INLINE LocalTensor<T> Get() const {
    return buffer.view<T>();
  }
  template <class T>
  __WP_INLINE LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }
  template <class T>
  __WP_INLINE void FreeTensor(const LocalTensor<T> &) const {}
  template <class T>
  __WP_INLINE LocalTensor<T> Get(uint32_t count) const {
    return GetWithOffset<T>(count, 0);
  }
  template <class T>
  __WP_INLINE LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset_bytes) const {
    return {(T *)(static_cast<uint8_t *>(buffer.address) + offset_bytes), count};
  }
};

// Copies end before the scalar code goes on, so a queue only keeps the order. Where the chip would wait for
// ever, an assertion fails.
template <TPosition From, TPosition To, int32_t Depth, auto Mask = 0>
class TQueBind {
 public:
  __WP_INLINE TQueBind() : buffer_count(0), taken(0), head(0), tail(0) {}

  template <class T>
  __WP_INLINE LocalTensor<T> AllocTensor() {
    uint32_t index = 0;
    while (taken >> index & 1) index++;
    __wp_assert(index < buffer_count);
    taken |= 1u << index;
    return buffers[index].template view<T>();
  }

  template <class T>
  __WP_INLINE void FreeTensor(const LocalTensor<T> &tensor) {
    for (uint32_t index = 0; index < buffer_count; index++) {
      if (buffers[index].address == tensor.address) taken &= ~(1u << index);
    }
  }

  template <class T>
  __WP_INLINE bool EnQue(const LocalTensor<T> &tensor) {
    __wp_assert(tail - head < most_buffers);
    __wp::ub_buffer &slot = waiting[tail++ % most_buffers];
    slot.address = tensor.address;
    slot.bytes = tensor.GetLength();
    return true;
  }

  template <class T>
  __WP_INLINE LocalTensor<T> DeQue() {
    __wp_assert(head != tail);
    return waiting[head++ % most_buffers].template view<T>();
  }

  __WP_INLINE bool HasTensorInQue() const { return head != tail; }
  __WP_INLINE int32_t GetTensorCountInQue() const { return tail - head; }
  __WP_INLINE void FreeAllEvent() {}

 private:
  friend struct TPipe;
  static constexpr uint32_t most_buffers = 8;
  __wp::ub_buffer buffers[most_buffers], waiting[most_buffers];
  uint32_t buffer_count, taken, head, tail;
};

template <TPosition Position, int32_t Depth, auto Mask = 0>
struct TQue : TQueBind<Position, Position, Depth, Mask> {
  __WP_INLINE TQue() {}
};

enum class HardEvent : uint8_t {
  MTE2_V,
  V_MTE2,
  MTE3_V,
  V_MTE3,
  MTE2_MTE3,
  MTE3_MTE2,
  S_V,
  V_S,
  S_MTE2,
  MTE2_S,
  S_MTE3,
  MTE3_S,
  V_V
};
using TEventID = int8_t;

struct TPipe {
  template <TPosition Position>
  __WP_INLINE bool InitBuffer(TBuf<Position> &space, uint32_t bytes) {
    space.buffer.allocate(bytes);
    return true;
  }

  template <TPosition From, TPosition To, int32_t Depth, auto Mask>
  __WP_INLINE bool InitBuffer(TQueBind<From, To, Depth, Mask> &queue, uint8_t count, uint32_t bytes) {
    __wp_assert(count <= queue.most_buffers);
    queue.buffer_count = count;
    queue.taken = queue.head = queue.tail = 0;
    for (uint32_t index = 0; index < count; index++) queue.buffers[index].allocate(bytes);
    return true;
  }

  __WP_INLINE void Reset() { __wp_ub_release(); }
  __WP_INLINE void Destroy() { __wp_ub_release(); }

  template <HardEvent Event = HardEvent::V_V>
  __WP_INLINE TEventID FetchEventID(HardEvent = Event) {
    return 0;
  }
  template <HardEvent Event>
  __WP_INLINE TEventID AllocEventID() {
    return 0;
  }
  template <HardEvent Event>
  __WP_INLINE void ReleaseEventID(TEventID) {}
};

template <Hardware Memory = Hardware::UB>
struct LocalMemAllocator {
  template <class T>
  __WP_INLINE LocalTensor<T> Alloc(uint32_t count) {
    return {static_cast<T *>(__wp_ub_allocate(count * sizeof(T))), count};
  }
  template <class T, uint32_t Count>
  __WP_INLINE LocalTensor<T> Alloc() {
    return Alloc<T>(Count);
  }
  template <TPosition Position, class T>
  __WP_INLINE LocalTensor<T> Alloc(uint32_t count) {
    return Alloc<T>(count);
  }
};

}  // namespace AscendC

// The machine keeps the pipe's state, so every TPipe is the same one.
__WP_INLINE AscendC::TPipe *GetTPipePtr() {
  static constexpr AscendC::TPipe pipe{};
  return const_cast<AscendC::TPipe *>(&pipe);
}
