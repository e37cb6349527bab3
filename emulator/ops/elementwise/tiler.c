// The broadcast tiler: split the UB among the live buffers, cut one axis to fit, and share the tiles out.
#include "emulator/ops/elementwise/elementwise.h"

enum { FLAT_ALIGNMENT = 512, LONG_ROW_BYTES = 4096 };

static const char *const fields[] = {"mergedRank",      "splitAxis",    "splitFactor", "splitTail",
                                     "splitCount",      "tileElements", "tileCount",   "tilesPerCore",
                                     "tilesInLastCore", "usedCoreNum",  "liveBuffers", "bufferSize",
                                     "broadcastInUb"};
_Static_assert(WP_COUNT(fields) * sizeof(int64_t) == sizeof(wp_broadcast_tiling), "one name per field");

static bool broadcasts(const wp_broadcast *self, int input) {
  for (int axis = 0; axis < self->rank; axis++) {
    if (self->strides[input][axis] == 0) return true;
  }
  return false;
}

// Otherwise NDDMA expands the inputs while it loads them.
static bool expands_in_ub(const wp_broadcast *self) {
  if (self->rank == 1) return false;
  const int64_t row = self->dims[self->rank - 1];
  bool is_first = true;  // of the inputs that are broadcast
  for (int i = 0; i < self->input_count; i++) {
    if (!broadcasts(self, i)) continue;
    const int64_t row_bytes = row * self->input_bytes[i];
    const bool is_narrow = !wp_is_condition(self, i) && self->input_bytes[i] <= 2;
    if (self->strides[i][self->rank - 1] != 0 && row_bytes >= LONG_ROW_BYTES) return true;
    if (is_first && is_narrow && row_bytes % WP_BLOCK_BYTES == 0) return true;
    is_first = false;
  }
  return false;
}

// A buffer holds whole registers of the narrowest type.
static int64_t elements_per_register(const wp_broadcast *self) {
  return WP_REGISTER_BYTES / (self->recipe->compares ? 1 : self->value_bytes);
}

static int64_t live_buffers(const wp_broadcast *self, bool double_buffer) {
  return self->recipe->live_buffers - (double_buffer ? 0 : self->input_count + 1) +
         (expands_in_ub(self) ? self->input_count : 0);
}

static int64_t largest_tile(const wp_plan *plan, int64_t buffers) {
  const wp_broadcast *self = wp_broadcast_of(plan);
  return wp_round_down(plan->device.ub_bytes / (buffers * self->widest_bytes), elements_per_register(self));
}

// With one axis, the vendor shrinks the tile to give every core some.
static int64_t flat_tile(const wp_plan *plan, int64_t buffers, int64_t blocks) {
  const wp_broadcast *self = wp_broadcast_of(plan);
  int64_t full = wp_round_down(plan->device.ub_bytes / buffers, FLAT_ALIGNMENT) / self->widest_bytes;
  int64_t least = elements_per_register(self) * (FLAT_ALIGNMENT / WP_REGISTER_BYTES);
  if (self->elements < blocks * least) return wp_min(least, full);
  if (self->elements >= blocks * full) return full;
  return wp_round_down(self->elements / blocks, FLAT_ALIGNMENT / self->widest_bytes);
}

static bool check_tile(const wp_plan *plan, int64_t buffers, int64_t elements, wp_error *error) {
  const wp_broadcast *self = wp_broadcast_of(plan);
  int64_t largest = largest_tile(plan, buffers);
  if (elements <= largest)
    return wp_override_within("tile_elements", (wp_number){true, elements}, 1, largest, error);
  return wp_illegal(error, "ub_capacity",
                    "override.tile_elements is %ld, which needs %ld buffers of %ld bytes each, and ub_bytes "
                    "is %ld; the largest tile that fits is %ld",
                    elements, buffers, wp_mul_sat(elements, self->widest_bytes), plan->device.ub_bytes,
                    largest);
}

static void split(const wp_broadcast *self, int64_t most, wp_broadcast_tiling *tiling) {
  int axis = self->rank - 1;
  int64_t inner = 1;
  for (; axis > 0 && inner * self->dims[axis] <= most; axis--) inner *= self->dims[axis];
  tiling->split_axis = axis;
  tiling->split = wp_cut_of(self->dims[axis], most / inner);
  tiling->tile_elements = tiling->split.inner * inner;
  tiling->tiles = tiling->split.outer * (self->elements / inner / self->dims[axis]);
}

static bool tile_job(wp_plan *plan, wp_error *error) {
  const wp_override *override = &plan->job.override;
  const wp_broadcast *self = wp_broadcast_of(plan);
  plan->double_buffer = (wp_number){true, wp_number_or(override->double_buffer, true)};
  const int64_t buffers = live_buffers(self, plan->double_buffer.value);
  const int64_t blocks = wp_blocks_for(plan);
  if (override->tile_elements.given && !check_tile(plan, buffers, override->tile_elements.value, error))
    return false;
  const int64_t planned = self->rank == 1 ? flat_tile(plan, buffers, blocks) : largest_tile(plan, buffers);
  const int64_t most = wp_number_or(override->tile_elements, planned);
  if (most == 0) {
    return wp_illegal(
        error, "ub_capacity",
        "ub_bytes is %ld, too few for %ld buffers of %ld bytes; override.double_buffer false needs fewer",
        plan->device.ub_bytes, buffers, elements_per_register(self) * self->widest_bytes);
  }
  wp_broadcast_tiling *tiling = (wp_broadcast_tiling *)plan->tiling;
  *tiling =
      (wp_broadcast_tiling){.rank = self->rank, .buffers = buffers, .expands_in_ub = expands_in_ub(self)};
  split(self, most, tiling);
  tiling->buffer_bytes = wp_round_up(most * self->widest_bytes, WP_REGISTER_BYTES);
  // The vendor gives a core two tiles at least, for double buffering to work on.
  bool pairs = self->rank == 1 && !override->block_dim.given && plan->double_buffer.value;
  const wp_cut shares = wp_cut_of(tiling->tiles, wp_max(wp_ceil_div(tiling->tiles, blocks), pairs ? 2 : 1));
  tiling->shares = (wp_tile_shares){shares.inner, shares.tail, shares.outer};
  plan->block_dim = tiling->shares.blocks;
  return true;
}

static void review(wp_plan *plan) {
  if (!plan->double_buffer.value) plan->kernel_changes |= WP_CHANGE_BUFFERS;
}

static void add_tiles(const wp_plan *plan, bool double_buffer, wp_space *space) {
  const wp_broadcast *self = wp_broadcast_of(plan);
  wp_knob *tile = wp_space_add_number(space, offsetof(wp_override, tile_elements));
  int64_t share = wp_ceil_div(self->elements, plan->device.cores);
  int64_t unit = elements_per_register(self);
  const int64_t fitting = largest_tile(plan, live_buffers(self, double_buffer));
  for (int64_t size = wp_min(fitting, wp_round_up(self->elements, unit)); size >= unit;
       size = wp_round_down(size * 7 / 8, unit)) {
    wp_knob_add(tile, size);
    wp_knob_add(tile, wp_ceil_div(share, wp_ceil_div(share, size)));
  }
  wp_knob_add(tile, unit);
}

static void describe_space(const wp_plan *plan, wp_space *space) {
  add_tiles(plan, wp_number_or(plan->job.override.double_buffer, true), space);
}

static void describe_wider_space(const wp_plan *plan, wp_space *space) {
  add_tiles(plan, false, space);
  wp_space_add_switch(space, offsetof(wp_override, double_buffer));
}

static const wp_tiling_form form = {WP_NAMED(fields)};

const wp_strategy wp_broadcast_strategy = {
    .name = "broadcast",
    .summary = "loads tiles of element-wise inputs, expanded to the output's shape",
    .units = WP_UNIT_VECTOR_REGISTERS,
    .forms = {&form},
    .admits_all = "it runs every element-wise job",
    .tile = tile_job,
    .review = review,
    .overrides = {"tile_elements", "double_buffer"},
    .describe_space = describe_space,
    .describe_wider_space = describe_wider_space,
    .kernel = &wp_broadcast_kernel,
    .stand_in = wp_broadcast_stand_in,
};
