// The window arithmetic that the pooling kernels share. `Index` is the type that they compute in.
#pragma once

#include "kernel_operator.h"
#include "simt_api/asc_simt.h"

// The planners start at most this many.
constexpr uint32_t MOST_THREADS = 1024;

enum { D, H, W };

// That of the forward pool, in a backward too.
struct Geometry {
  int64_t batch, channels;
  int64_t input[3], output[3], kernel[3], stride[3], padding[3], dilation[3];
};

struct PoolTiling {
  int64_t threads, blocks;
  Geometry geometry;
  int64_t ceil_mode;
};

// An adaptive average has no padding to count, and no override.
struct AverageTiling {
  PoolTiling pool;
  int64_t count_include_pad, divisor_override;
};

// The keys of the average and adaptive pools. LONG is added for 64-bit arithmetic.
enum { SLIDING = 911100, ADAPTIVE = 100, LONG = 10 };

template <class Index>
using Unsigned = std::make_unsigned_t<Index>;

// A tiling field in the width of the arithmetic.
template <class Index>
__aicore__ inline Index fit(int64_t field) {
  return min(field, int64_t(std::numeric_limits<Index>::max()));
}

// An extent, which divides by multiplying. The scalar code prepares it, once for all threads.
template <class Index>
struct Extent {
  Index size;
  Unsigned<Index> magic, shift;

  __aicore__ explicit Extent(int64_t field) : size(fit<Index>(field)) {
    AscendC::GetUintDivMagicAndShift(magic, shift, Unsigned<Index>(size));
  }

  __simt_callee__ Index divide(Index number) const {
    return AscendC::Simt::UintDiv(Unsigned<Index>(number), magic, shift);
  }

  // Leaves the quotient in `number`, and returns the remainder.
  __simt_callee__ Index peel(Index &number) const {
    const Index whole = number;
    number = divide(whole);
    return whole - number * size;
  }
};

template <class Index>
struct Span {
  Index first, end;

  __simt_callee__ Index length() const { return end - first; }
};

// Each kind of axis gives the `taps` of a window that lie in the input, its `padded_length`, and the windows
// `over` an input.
template <class Index>
struct SlidingAxis {
  Extent<Index> input, output, stride;
  Index padding, reach;

  __aicore__ SlidingAxis(const Geometry &of, int axis)
      : input(of.input[axis]),
        output(of.output[axis]),
        stride(of.stride[axis]),
        padding(of.padding[axis]),
        reach(Index(of.kernel[axis] - 1) * Index(of.dilation[axis]) + 1) {}

  __simt_callee__ Span<Index> taps(Index window) const {
    const Index start = window * stride.size - padding;
    return {max(start, Index(0)), min(start + reach, input.size)};
  }

  __simt_callee__ Index padded_length(Index window) const {
    return min(reach, input.size + padding - (window * stride.size - padding));
  }

  __simt_callee__ Span<Index> over(Index at) const {
    const Index padded = at + padding;
    return {padded < reach ? 0 : stride.divide(padded - reach) + 1,
            min(stride.divide(padded) + 1, output.size)};
  }
};

template <class Index>
struct AdaptiveAxis {
  Extent<Index> input, output;

  __aicore__ AdaptiveAxis(const Geometry &of, int axis) : input(of.input[axis]), output(of.output[axis]) {}

  // What part number `part` of `from` touches of `to`, when the two are stretched to one length.
  __simt_callee__ static Span<Index> stretch(Index part, const Extent<Index> &from, const Extent<Index> &to) {
    const Index start = part * to.size;
    return {from.divide(start), from.divide(start + to.size - 1) + 1};
  }

  __simt_callee__ Span<Index> taps(Index window) const { return stretch(window, output, input); }
  __simt_callee__ Index padded_length(Index window) const { return taps(window).length(); }
  __simt_callee__ Span<Index> over(Index at) const { return stretch(at, input, output); }
};

// The depth of a two-dimensional pool, which costs no instruction.
template <class Index>
struct FlatAxis {
  struct One {
    static constexpr Index size = 1;
    __simt_callee__ Index peel(Index &) const { return 0; }
  } input, output;

  __aicore__ FlatAxis(const Geometry &, int) {}

  __simt_callee__ Span<Index> taps(Index) const { return {0, 1}; }
  __simt_callee__ Index padded_length(Index) const { return 1; }
  __simt_callee__ Span<Index> over(Index) const { return {0, 1}; }
};

template <class Index>
struct Place {
  Index plane, d, h, w;
};

template <class Number, template <class> class Axis, bool IS_FLAT>
struct Shape {
  using Index = Number;

  std::conditional_t<IS_FLAT, FlatAxis<Index>, Axis<Index>> d;
  Axis<Index> h, w;
  Index input_plane, output_plane;  // elements in one
  Index inputs, outputs;            // in all

  __aicore__ explicit Shape(const Geometry &of)
      : d(of, D),
        h(of, H),
        w(of, W),
        input_plane(d.input.size * h.input.size * w.input.size),
        output_plane(d.output.size * h.output.size * w.output.size),
        inputs(fit<Index>(of.batch * of.channels) * input_plane),
        outputs(fit<Index>(of.batch * of.channels) * output_plane) {}

  __simt_callee__ Place<Index> place_of_input(Index number) const {
    const Index column = w.input.peel(number), row = h.input.peel(number), slice = d.input.peel(number);
    return {number, slice, row, column};
  }

  __simt_callee__ Place<Index> place_of_output(Index number) const {
    const Index column = w.output.peel(number), row = h.output.peel(number), slice = d.output.peel(number);
    return {number, slice, row, column};
  }

  // Where a row starts in its plane.
  __simt_callee__ Index input_row(Index slice, Index row) const {
    return (slice * h.input.size + row) * w.input.size;
  }

  __simt_callee__ Index output_row(Index slice, Index row) const {
    return (slice * h.output.size + row) * w.output.size;
  }
};

// What an average divides a window's sum by.
template <class Index>
struct Divisors {
  bool counts_padding;
  Index fixed;  // or 0

  template <class Axis>
  __simt_callee__ Index along(const Axis &axis, Index window) const {
    return counts_padding ? axis.padded_length(window) : axis.taps(window).length();
  }

  template <class Shape>
  __simt_callee__ float of(const Shape &shape, Index d, Index h, Index w) const {
    const Index taps = along(shape.d, d) * along(shape.h, h) * along(shape.w, w);
    return float(fixed ? fixed : taps);
  }
};

template <class Index, template <class> class Axis, class Launch>
__aicore__ inline void start_in_rank(const Launch &launch, const Geometry &geometry) {
  if (geometry.input[D] == 1 && geometry.output[D] == 1) {
    launch.start(Shape<Index, Axis, true>(geometry));
  } else {
    launch.start(Shape<Index, Axis, false>(geometry));
  }
}

// Calls `launch.start` with the job's shape, if the tiling key is KEY in either width.
template <int KEY, template <class> class Axis, class Launch>
__aicore__ inline void start_if_key(const Launch &launch, const Geometry &geometry) {
  if (TILING_KEY_IS(KEY)) {
    start_in_rank<int32_t, Axis>(launch, geometry);
  } else if (TILING_KEY_IS(KEY + LONG)) {
    start_in_rank<int64_t, Axis>(launch, geometry);
  }
}

// A grid-stride loop counts without a sign, so that its last stride cannot overflow.
__simt_callee__ inline uint32_t first_element() { return blockIdx.x * blockDim.x + threadIdx.x; }

__simt_callee__ inline uint32_t all_threads() { return gridDim.x * blockDim.x; }
