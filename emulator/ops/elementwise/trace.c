// An element-wise tile as the chip executes it.
#include "emulator/device/checks/checks.h"
#include "emulator/ops/elementwise/elementwise.h"

enum { NDDMA_AXES = 5 };

// The steps of a recipe are fused, so only its inputs are loaded and its result stored.
static const wp_instruction_mix mixes[WP_STEP_KINDS] = {
    [WP_STEP_FILL] = {.arithmetic = 1},
    [WP_STEP_CAST] = {.casts = 1},
    [WP_STEP_BINARY] = {.arithmetic = 1},
    [WP_STEP_DIVIDE] = {.divides = 1},
    [WP_STEP_EXACT_DIVIDE] = {.arithmetic = 39, .divides = 1},
    [WP_STEP_COMPLEX_DIVIDE] = {.arithmetic = 12, .divides = 1},
    [WP_STEP_COMPARE] = {.arithmetic = 1},
    [WP_STEP_MASK_AND] = {.arithmetic = 1},
    [WP_STEP_SELECT] = {.arithmetic = 1},
};

static void count_pass(wp_tracer *tracer, wp_instruction_mix mix, int64_t elements, int64_t bytes) {
  wp_count_vectors(tracer, mix, wp_ceil_div(elements * bytes, WP_REGISTER_BYTES), WP_REGISTER_BYTES / bytes,
                   elements);
}

static bool trace_input(wp_tracer *tracer, const wp_tile_map *map, int input) {
  const wp_broadcast *problem = map->problem;
  const int64_t bytes = problem->input_bytes[input];
  int64_t distinct = 1;
  int64_t outer = 1;  // of the axes beyond those that one NDDMA has
  for (int axis = map->axis; axis < problem->rank; axis++) {
    int64_t extent = axis == map->axis ? map->extent : problem->dims[axis];
    if (problem->strides[input][axis]) distinct *= extent;
    if (axis < problem->rank - NDDMA_AXES) outer *= extent;
  }
  bool expands = distinct < map->elements;
  bool in_ub = expands && (map->expands_in_ub || distinct == 1);
  wp_ub_buffer landing = expands && map->expands_in_ub ? map->landing[input] : map->buffers[input];
  wp_dma load = wp_dma_row(WP_INPUT + input, map->input_start[input] * bytes, landing, distinct * bytes);
  if (!wp_trace_dma_load(tracer, &load)) return false;
  count_pass(tracer, (wp_instruction_mix){.loads = 1}, map->elements, bytes);
  if (in_ub) {
    wp_count(tracer, WP_VECTOR_FUNCTIONS, 1);
    count_pass(tracer, (wp_instruction_mix){.loads = distinct > 1, .stores = 1}, map->elements, bytes);
  } else if (expands) {
    wp_count(tracer, WP_DMA_LOADS, outer - 1);
    wp_count(tracer, WP_DMA_LOAD_ROWS, map->elements / problem->dims[problem->rank - 1] - 1);
  }
  return wp_trace_ub_write_row(tracer, map->buffers[input], 0, map->elements * bytes);
}

typedef struct {
  int buffer;
  int64_t bits;  // per element
} use;

// A compare works on whole registers, whose spare lanes no later step looks at.
static bool check_operands(wp_tracer *tracer, const wp_tile_map *map, const wp_vector_step *step,
                           const use uses[WP_OPERAND_ROLES]) {
  wp_vector_instruction instruction = {.form = WP_COUNT_FORM, .count = map->elements, .select_mode = 2};
  if (step->kind == WP_STEP_SELECT) instruction.kind = WP_SELECT;
  if (step->kind == WP_STEP_MASK_AND) instruction.count = wp_ceil_div(map->elements, 8);
  if (step->kind == WP_STEP_COMPARE) {
    instruction.kind = WP_COMPARE;
    instruction.count = wp_round_up(map->elements, 8 * WP_REGISTER_BYTES / uses[WP_SRC0].bits);
  }
  wp_ub_buffer buffers[WP_OPERAND_ROLES] = {0};
  for (int role = 0; role < WP_OPERAND_ROLES; role++) {
    if (uses[role].buffer == WP_NONE) continue;
    buffers[role] = map->buffers[uses[role].buffer];
    instruction.operands[role] = (wp_vector_operand){true, WP_VECCALC, wp_ceil_div(uses[role].bits, 8),
                                                     buffers[role].offset, buffers[role].bytes};
  }
  return wp_check_vector_operands(tracer, &instruction, buffers);
}

static bool trace_step(wp_tracer *tracer, const wp_tile_map *map, const wp_vector_step *step) {
  const int64_t dst_bytes = step->dst_bytes ? step->dst_bytes : map->problem->value_bytes;
  const int64_t src_bytes = step->src_bytes ? step->src_bytes : map->problem->value_bytes;
  const bool on_masks = step->kind == WP_STEP_MASK_AND;
  const use uses[WP_OPERAND_ROLES] = {
      [WP_DST] = {step->dst, on_masks || step->kind == WP_STEP_COMPARE ? 1 : 8 * dst_bytes},
      [WP_SRC0] = {step->src0, on_masks ? 1 : 8 * src_bytes},
      [WP_SRC1] = {step->src1, on_masks ? 1 : 8 * src_bytes},
      [WP_SELECT_MASK] = {step->mask, 1},
  };
  if (!check_operands(tracer, map, step, uses)) return false;
  for (int role = WP_OPERAND_ROLES - 1; role >= WP_DST; role--) {
    if (uses[role].buffer == WP_NONE) continue;
    int64_t bytes = wp_ceil_div(map->elements * uses[role].bits, 8);
    if (!(role == WP_DST ? wp_trace_ub_write_row : wp_trace_ub_read_row)(
            tracer, map->buffers[uses[role].buffer], 0, bytes))
      return false;
  }
  count_pass(tracer, mixes[step->kind], map->elements, wp_max(dst_bytes, src_bytes));
  return true;
}

static bool trace_map(wp_tracer *tracer, const void *descriptor) {
  const wp_tile_map *map = descriptor;
  const wp_broadcast *problem = map->problem;
  for (int input = 0; input < problem->input_count; input++) {
    if (!trace_input(tracer, map, input)) return false;
  }
  for (const wp_vector_step *step = problem->recipe->steps; step->kind; step++) {
    if (!trace_step(tracer, map, step)) return false;
  }
  wp_count(tracer, WP_VECTOR_FUNCTIONS, 1);
  count_pass(tracer, (wp_instruction_mix){.stores = 1}, map->elements, problem->value_bytes);
  wp_dma store = wp_dma_row(WP_OUTPUT, map->output_start * problem->value_bytes, map->buffers[WP_OUT],
                            map->elements * problem->value_bytes);
  return wp_trace_dma_store(tracer, &store);
}

const wp_vector_function wp_map_tile_function = {"map_tile", trace_map, WP_BUILDS(wp_map_tile)};
