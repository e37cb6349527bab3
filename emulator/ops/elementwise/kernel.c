// An item is a tile.
#include "emulator/ops/elementwise/elementwise.h"

enum { TILE_OVERHEAD_TAPS = 100 };

// Buffers are named by their place in the program's list.
typedef struct {
  wp_broadcast problem;
  wp_broadcast_tiling tiling;
  int64_t inner;  // elements inside the split axis
  int sets;
  int8_t buffers[2][WP_RECIPE_BUFFERS], landing[WP_MAX_INPUTS];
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
  for (int role = WP_IN0; role <= WP_OUT; role++) {
    for (int set = 0; set < self->sets && (role < problem->input_count || role == WP_OUT); set++) {
      self->buffers[set][role] = allocate(program, names[role]);
    }
  }
  for (int i = 0; self->tiling.expands_in_ub && i < problem->input_count; i++)
    self->landing[i] = allocate(program, "landing");
  for (int role = WP_T0; program->buffer_count < self->tiling.buffers; role++) {
    self->buffers[0][role] = self->buffers[1][role] = allocate(program, "temporary");
  }
}

static void prepare(const wp_plan *plan, wp_program *program) {
  constants *self = (constants *)program->constants;
  *self = (constants){*wp_broadcast_of(plan), *(const wp_broadcast_tiling *)plan->tiling,
                      .sets = plan->double_buffer.value ? 2 : 1};
  const wp_broadcast_tiling *tiling = &self->tiling;
  self->inner = tiling->tile_elements / tiling->split_factor;
  allocate_buffers(self, program);
  program->items = tiling->tiles;
  program->item_name = "tile";
  program->item_work =
      wp_min(tiling->tile_elements, self->problem.elements) * self->problem.widest_bytes / 4 +
      TILE_OVERHEAD_TAPS;
  program->overlaps = self->sets == 2;
  program->axis_count = 2;
  program->axes[0] = (wp_item_axis){tiling->tiles / tiling->split_count};
  program->axes[1] = (wp_item_axis){tiling->split_count, .tail = 1};
}

static wp_range share(const wp_program *program, int64_t block) {
  const wp_broadcast_tiling *tiling = &constants_of(program)->tiling;
  return wp_equal_share(block, tiling->blocks, tiling->tiles_per_block, tiling->tiles_in_last_block);
}

static int64_t item_of(const wp_program *program, int64_t element) {
  const constants *self = constants_of(program);
  int64_t extent = self->problem.dims[self->tiling.split_axis];
  int64_t row = element / self->inner;
  return row / extent * self->tiling.split_count + row % extent / self->tiling.split_factor;
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  const constants *self = constants_of(program);
  const wp_broadcast *problem = &self->problem;
  const wp_broadcast_tiling *tiling = &self->tiling;
  wp_tile_map map = {problem, (int)tiling->split_axis, .expands_in_ub = tiling->expands_in_ub};
  int64_t outer = at->item / tiling->split_count;
  int64_t number = at->item % tiling->split_count;
  int64_t index = number * tiling->split_factor;
  map.extent = number == tiling->split_count - 1 ? tiling->split_tail : tiling->split_factor;
  map.elements = map.extent * self->inner;
  map.output_start = (outer * problem->dims[map.axis] + index) * self->inner;
  for (int axis = map.axis; axis >= 0; axis--) {
    if (axis < map.axis) {
      index = outer % problem->dims[axis];
      outer /= problem->dims[axis];
    }
    for (int i = 0; i < problem->input_count; i++) map.input_start[i] += index * problem->strides[i][axis];
  }
  const int8_t *buffers = self->buffers[at->ordinal & (self->sets - 1)];
  for (int role = 0; role < WP_RECIPE_BUFFERS; role++) map.buffers[role] = program->buffers[buffers[role]];
  for (int i = 0; i < problem->input_count; i++) map.landing[i] = program->buffers[self->landing[i]];
  wp_issue(core, &wp_map_tile_function, &map);
  return 1;
}

const wp_kernel wp_broadcast_kernel = {.prepare = prepare, .share = share, .step = step, .item_of = item_of};
