// An item is a tile: load each input, run the recipe on each register, store the results.
#include <string.h>

#include "emulator/device/dma.h"
#include "emulator/device/turns.h"
#include "emulator/device/vector/instructions.h"
#include "emulator/ops/elementwise/elementwise.h"

enum { TILE_OVERHEAD_TAPS = 100, BYTES_PER_TAP = 4, OUTPUT = WP_MAX_INPUTS };

// Buffers are named by their place in the program's list.
typedef struct {
  wp_broadcast problem;
  wp_broadcast_tiling tiling;
  int64_t inner;  // elements inside the split axis
  int sets;
  int8_t buffers[2][OUTPUT + 1], landing[WP_MAX_INPUTS];
} constants;
_Static_assert(sizeof(constants) <= WP_CONSTANT_BYTES, "the constants must fit in a program");

static const constants *constants_of(const wp_program *program) {
  return (const constants *)program->constants;
}

static int8_t allocate(wp_program *program, const char *name) {
  wp_program_allocate(program, name, constants_of(program)->tiling.buffer_bytes);
  return (int8_t)(program->buffer_count - 1);
}

static void allocate_buffers(constants *self, wp_program *program) {
  static const char *const names[] = {"input 0", "input 1", "input 2", "output"};
  const wp_broadcast *problem = &self->problem;
  for (int role = 0; role <= OUTPUT; role++) {
    if (role >= problem->input_count && role != OUTPUT) continue;
    for (int set = 0; set < self->sets; set++) self->buffers[set][role] = allocate(program, names[role]);
  }
  for (int i = 0; self->tiling.expands_in_ub && i < problem->input_count; i++)
    self->landing[i] = allocate(program, "landing");
  // The vendor's tiler sets room aside for what a recipe keeps in registers.
  while (program->buffer_count < self->tiling.buffers) allocate(program, "temporary");
}

static void prepare(const wp_plan *plan, wp_program *program) {
  constants *self = (constants *)program->constants;
  *self = (constants){*wp_broadcast_of(plan), *(const wp_broadcast_tiling *)plan->tiling,
                      .sets = plan->double_buffer.value ? 2 : 1};
  const wp_broadcast_tiling *tiling = &self->tiling;
  self->inner = tiling->tile_elements / tiling->split.inner;
  allocate_buffers(self, program);
  program->items = tiling->tiles;
  program->item_name = "tile";
  program->item_work =
      wp_min(tiling->tile_elements, self->problem.elements) * self->problem.widest_bytes / BYTES_PER_TAP +
      TILE_OVERHEAD_TAPS;
  program->overlap = self->sets == 2 ? WP_ALL_AT_ONCE : WP_IN_TURN;
  program->axis_count = 2;
  program->axes[0] = (wp_item_axis){tiling->tiles / tiling->split.outer};
  program->axes[1] = (wp_item_axis){tiling->split.outer, .tail = 1};
}

static wp_range share(const wp_program *program, int64_t block) {
  return wp_tiles_of_block(constants_of(program)->tiling.shares, block);
}

static int64_t item_of(const wp_program *program, int64_t element) {
  const constants *self = constants_of(program);
  int64_t extent = self->problem.dims[self->tiling.split_axis];
  int64_t row = element / self->inner;
  return row / extent * self->tiling.split.outer + row % extent / self->tiling.split.inner;
}

// The chip's quotient would be anything.
static void refuse_zero_divisors(wp_vmask mask, const wp_vreg *divisors, int64_t first_element) {
  static const char zero[sizeof(int32_t)];
  if (!memchr(divisors, 0, (size_t)mask.count * mask.bytes)) return;
  for (int lane = 0; lane < mask.count; lane++) {
    if (memcmp(divisors->bytes + lane * mask.bytes, zero, mask.bytes) == 0)
      wp_core_fail(mask.core, first_element + lane, "integer division by zero");
  }
}

static void run_recipe(wp_core *core, const wp_program *program, const int8_t *buffers, wp_range outputs) {
  const wp_broadcast *problem = &constants_of(program)->problem;
  const int64_t lanes = WP_REGISTER_BYTES / problem->widest_bytes;
  const bool divides_integers = problem->op == WP_DIV && !wp_dtypes[problem->dtype].float_bytes;
  wp_vfunction(core, "run_recipe");
  for (wp_turns each = wp_alike(core, wp_ceil_div(outputs.count, lanes)); wp_next(&each);) {
    const int64_t done = each.turn * lanes;
    const wp_vmask mask = wp_vmask_of(core, problem->dtype, wp_min(outputs.count - done, lanes));
    wp_vreg inputs[WP_MAX_INPUTS], result;
    for (int i = 0; i < problem->input_count; i++)
      wp_vload(wp_vmask_as(mask, wp_integer_type(problem->input_bytes[i])), &inputs[i],
               &program->buffers[buffers[i]], done);
    if (divides_integers) refuse_zero_divisors(mask, &inputs[1], outputs.first + done);
    problem->recipe->compute(mask, &result, inputs);
    wp_vstore(mask, &program->buffers[buffers[OUTPUT]], done, &result);
  }
}

// Where in the input lies what it gives to this element of the output.
static int64_t source_of(const wp_broadcast *problem, int input, int64_t element) {
  int64_t source = 0;
  for (int axis = problem->rank - 1; axis >= 0; axis--) {
    source += element % problem->dims[axis] * problem->strides[input][axis];
    element /= problem->dims[axis];
  }
  return source;
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = constants_of(program);
  const wp_broadcast *problem = &self->problem;
  const wp_broadcast_tiling *tiling = &self->tiling;
  const int8_t *buffers = self->buffers[at->ordinal % self->sets];
  const int axis = (int)tiling->split_axis;
  const int64_t extent = wp_cut_at(tiling->split, at->item % tiling->split.outer).count;
  const wp_range outputs = {wp_tile_start(problem, tiling, at->item), extent * self->inner};
  for (int i = 0; i < problem->input_count; i++) {
    wp_load_input(core, &(wp_input_part){problem, i, source_of(problem, i, outputs.first), axis, extent,
                                         &program->buffers[buffers[i]],
                                         tiling->expands_in_ub ? &program->buffers[self->landing[i]] : NULL});
  }
  run_recipe(core, program, buffers, outputs);
  const wp_dma store = wp_dma_row(WP_OUTPUT, outputs.first * problem->value_bytes,
                                  program->buffers[buffers[OUTPUT]], outputs.count * problem->value_bytes);
  wp_dma_store(core, &store);
  return 1;
}

const wp_kernel wp_broadcast_kernel = {.prepare = prepare, .share = share, .step = step, .item_of = item_of};
