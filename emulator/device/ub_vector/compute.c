// The instructions that work lane by lane. The host takes a repeat as it would a register.
#include <string.h>

#include "emulator/device/checks/checks.h"
#include "emulator/device/ub_vector/issue.h"

// An operand as the host reaches it. A repeat goes through `spare` unless it lies in the UB as in a register.
typedef struct {
  wp_vreg spare;
  const wp_vector_loops *loops;
  char *first;  // NULL for a scalar, which fills `spare`
  int64_t block_step, repeat_step, element_bytes;
} port;

static char *address_of(wp_core *core, const wp_ub_operand *operand) {
  return core->ub + operand->buffer->offset + operand->at;
}

static void open_port(port *self, wp_core *core, wp_dtype type, const wp_ub_operand *operand) {
  self->loops = core->loops;
  self->first = operand->buffer ? address_of(core, operand) : NULL;
  self->block_step = operand->block_stride * WP_BLOCK_BYTES;
  self->repeat_step = operand->repeat_stride * WP_BLOCK_BYTES;
  self->element_bytes = wp_dtypes[type].bytes;
  if (!self->first)
    core->loops->fill(&self->spare, wp_repeat_bits((uint64_t)operand->at, wp_dtypes[type].bytes));
}

static bool is_register(const port *self, const char *at) {
  return self->block_step == WP_BLOCK_BYTES && (uintptr_t)at % _Alignof(wp_vreg) == 0;
}

static inline const wp_vreg *read_repeat(port *self, int64_t repeat, int64_t lanes) {
  if (!self->first) return &self->spare;
  const char *from = self->first + repeat * self->repeat_step;
  if (is_register(self, from)) return (const wp_vreg *)from;
  if (self->block_step == WP_BLOCK_BYTES) {
    self->loops->load(&self->spare, from);
    return &self->spare;
  }
  for (int64_t done = 0; done < lanes * self->element_bytes; done += WP_BLOCK_BYTES, from += self->block_step)
    memcpy(self->spare.bytes + done, from, WP_BLOCK_BYTES);
  return &self->spare;
}

// Where to compute a repeat, which write_repeat then puts in its place.
static inline wp_vreg *result_of(port *self, int64_t repeat, int64_t lanes) {
  char *to = self->first + repeat * self->repeat_step;
  return is_register(self, to) && lanes * self->element_bytes == WP_REGISTER_BYTES ? (wp_vreg *)to
                                                                                   : &self->spare;
}

static inline void write_repeat(const port *self, int64_t repeat, int64_t lanes, const wp_vreg *result) {
  char *to = self->first + repeat * self->repeat_step;
  const int64_t bytes = lanes * self->element_bytes;
  if (to == result->bytes) return;
  const int64_t run = self->block_step == WP_BLOCK_BYTES ? bytes : WP_BLOCK_BYTES;
  for (int64_t done = 0; done < bytes; done += run, to += self->block_step)
    memmove(to, result->bytes + done, (size_t)wp_min(run, bytes - done));
}

void wp_ub_copy(wp_repeats work, wp_ub_operand dst, wp_ub_operand src) {
  const char *name = src.buffer ? "copy" : "fill";
  if (!wp_ub_issue(&(wp_ub_instruction){name, WP_BINARY, work, {dst, src}, .has_wide_strides = true})) return;
  port to, from;
  open_port(&to, work.core, work.type, &dst);
  open_port(&from, work.core, work.type, &src);
  for (int64_t repeat = 0; repeat < work.repeats; repeat++) {
    const int64_t lanes = wp_lanes_in(&work, repeat);
    write_repeat(&to, repeat, lanes, read_repeat(&from, repeat, lanes));
  }
}

void wp_ub_cast(wp_repeats work, wp_dtype to, wp_ub_operand dst, wp_dtype from, wp_ub_operand src) {
  const wp_ub_instruction cast = {
      "cast", WP_BINARY, work, {dst, src}, {wp_dtypes[to].bytes, wp_dtypes[from].bytes}, true};
  if (!wp_ub_issue(&cast)) return;
  const wp_vector_loops *loops = work.core->loops;
  wp_cast_loop *loop =
      loops->cast_keeping_nans[from][to] ? loops->cast_keeping_nans[from][to] : loops->cast[from][to];
  port out, in;
  open_port(&out, work.core, to, &dst);
  open_port(&in, work.core, from, &src);
  for (int64_t repeat = 0; repeat < work.repeats; repeat++) {
    const int64_t lanes = wp_lanes_in(&work, repeat);
    wp_vreg *result = result_of(&out, repeat, lanes);
    loop(result, read_repeat(&in, repeat, lanes));
    write_repeat(&out, repeat, lanes, result);
  }
}

static void combine(const char *name, wp_binary_loop *loop, const wp_repeats *work, const wp_ub_operand *dst,
                    const wp_ub_operand *src0, const wp_ub_operand *src1) {
  if (!wp_ub_issue(&(wp_ub_instruction){name, WP_BINARY, *work, {*dst, *src0, *src1}})) return;
  port out, a, b;
  open_port(&out, work->core, work->type, dst);
  open_port(&a, work->core, work->type, src0);
  open_port(&b, work->core, work->type, src1);
  for (int64_t repeat = 0; repeat < work->repeats; repeat++) {
    const int64_t lanes = wp_lanes_in(work, repeat);
    wp_vreg *result = result_of(&out, repeat, lanes);
    loop(result, read_repeat(&a, repeat, lanes), read_repeat(&b, repeat, lanes));
    write_repeat(&out, repeat, lanes, result);
  }
}

void wp_ub_binary(wp_repeats work, wp_ub_operand dst, wp_ub_operand src0, wp_voperation operation,
                  wp_ub_operand src1) {
  static const char *const names[WP_V_OPERATIONS] = {
      [WP_V_ADD] = "add",        [WP_V_SUBTRACT] = "sub",
      [WP_V_MULTIPLY] = "mul",   [WP_V_SHIFT_RIGHT] = "shift_right",
      [WP_V_MIN] = "min",        [WP_V_MAX] = "max",
      [WP_V_MAX_KEEPING] = "max"};
  combine(names[operation], work.core->loops->binary[operation][work.type], &work, &dst, &src0, &src1);
}

void wp_ub_and(wp_repeats work, wp_ub_operand dst, wp_ub_operand src0, wp_ub_operand src1) {
  combine("and", work.core->loops->and_bits, &work, &dst, &src0, &src1);
}

void wp_ub_or(wp_repeats work, wp_ub_operand dst, wp_ub_operand src0, wp_ub_operand src1) {
  combine("or", work.core->loops->or_bits, &work, &dst, &src0, &src1);
}

void wp_ub_not(wp_repeats work, wp_ub_operand dst, wp_ub_operand src) {
  const wp_ub_operand ones = wp_scalar(-1);
  combine("not", work.core->loops->binary[WP_V_SUBTRACT][work.type], &work, &dst, &ones, &src);
}

void wp_ub_compare(wp_repeats work, wp_ub_operand bits, wp_ub_operand src0, wp_voperation comparison,
                   wp_ub_operand src1) {
  if (!wp_ub_issue(&(wp_ub_instruction){"compare", WP_COMPARE, work, {bits, src0, src1}})) return;
  port a, b;
  open_port(&a, work.core, work.type, &src0);
  open_port(&b, work.core, work.type, &src1);
  char *to = address_of(work.core, &bits);
  const int64_t step = wp_vlanes(work.type) / 8;
  for (int64_t repeat = 0; repeat < work.repeats; repeat++, to += step) {
    const int64_t lanes = wp_lanes_in(&work, repeat);
    wp_vreg flags;
    work.core->loops->binary[comparison][work.type](&flags, read_repeat(&a, repeat, lanes),
                                                    read_repeat(&b, repeat, lanes));
    wp_lane_bits packed = wp_repeat_loops_of(work.core->loops, work.type)->pack(&flags);
    packed.words[0] &= wp_word_bits(0, lanes);
    packed.words[1] &= wp_word_bits(0, wp_max(lanes - 64, 0));
    memcpy(to, &packed, (size_t)wp_bit_bytes_in(&work, repeat));
  }
}

void wp_ub_select(wp_repeats work, wp_ub_operand dst, wp_ub_operand bits, wp_ub_operand chosen,
                  wp_ub_operand other) {
  if (!wp_ub_issue(&(wp_ub_instruction){"select", WP_SELECT, work, {dst, chosen, other, bits}})) return;
  port out, a, b;
  open_port(&out, work.core, work.type, &dst);
  open_port(&a, work.core, work.type, &chosen);
  open_port(&b, work.core, work.type, &other);
  const char *from = address_of(work.core, &bits);
  const int64_t step = wp_vlanes(work.type) / 8;
  for (int64_t repeat = 0; repeat < work.repeats; repeat++, from += step) {
    const int64_t lanes = wp_lanes_in(&work, repeat);
    wp_vreg *result = result_of(&out, repeat, lanes);
    wp_repeat_loops_of(work.core->loops, work.type)
        ->select(result, from, read_repeat(&a, repeat, lanes), read_repeat(&b, repeat, lanes));
    write_repeat(&out, repeat, lanes, result);
  }
}

// The operand rules know no results that lie end to end, so those are checked as plain accesses.
static bool check_packed(wp_monitor *monitor, const wp_ub_operand *dst, int64_t bytes) {
  return wp_check_aligned(monitor, dst->buffer, dst->at) &&
         wp_check_ub_access(monitor, WP_WRITES, dst->buffer, dst->at, bytes);
}

// Returns whether there is data to work on.
static bool issue_reduction(wp_monitor *monitor, wp_repeats work, wp_ub_operand maxima, wp_ub_operand lanes,
                            wp_ub_operand src) {
  const wp_ub_instruction reduce = {"reduce_max", WP_BINARY, work, {[WP_SRC0] = src}};
  const int64_t bytes = work.repeats * wp_dtypes[work.type].bytes;
  return wp_ub_begin(monitor, reduce.name, WP_UB_REDUCTION_REPEATS, work.repeats) &&
         wp_ub_admit(monitor, &reduce) &&
         (!monitor->has_data || wp_ub_touch_lanes(monitor, &reduce, WP_SRC0)) &&
         check_packed(monitor, &maxima, bytes) && check_packed(monitor, &lanes, bytes) && monitor->has_data;
}

void wp_ub_reduce_max(wp_repeats work, wp_ub_operand maxima, wp_ub_operand lanes, wp_ub_operand src) {
  if (work.core->monitor && !issue_reduction(work.core->monitor, work, maxima, lanes, src)) return;
  const int64_t bytes = wp_dtypes[work.type].bytes;
  port in;
  open_port(&in, work.core, work.type, &src);
  for (int64_t repeat = 0; repeat < work.repeats; repeat++) {
    const int64_t count = wp_lanes_in(&work, repeat);
    const wp_vreg *values = read_repeat(&in, repeat, count);
    const int32_t lane = wp_repeat_loops_of(work.core->loops, work.type)->first_maximum(values, (int)count);
    memcpy(address_of(work.core, &maxima) + repeat * bytes, values->bytes + lane * bytes, (size_t)bytes);
    memcpy(address_of(work.core, &lanes) + repeat * bytes, &lane, (size_t)bytes);
  }
}
