// Kernels of DMA and vector instructions, as profiles.
#include <err.h>

#include "emulator/device/dma.h"
#include "emulator/device/ub_vector/instructions.h"
#include "emulator/model/survey.h"
#include "tests/bench/estimate/record.h"
#include "tests/bench/estimate/trials.h"
#include "tests/support/custom_kernel.h"

static wp_demand profile(const wp_plan *plan) {
  wp_demand demand;
  wp_error error;
  wp_survey survey = {&plan, &demand, 1};
  if (wp_survey_advance(&survey, INT64_MAX, &error) != WP_TASK_DONE) errx(EXIT_FAILURE, "%s", error.message);
  return demand;
}

static wp_demand profile_kernel(const json_t *record, const wp_kernel *kernel,
                                const int64_t input_bytes[WP_MAX_INPUTS], int64_t output_bytes) {
  static custom_plan custom;
  wp_job job = {0};
  wp_device device;
  wp_error error;
  snprintf(job.chip, sizeof job.chip, "%s", chip_of(record));
  if (!wp_device_for(&job, &device, &error)) errx(EXIT_FAILURE, "%s", error.message);
  custom_plan_init(&custom, kernel, integer_or(record, "cores", device.cores), input_bytes, output_bytes);
  custom.plan.device = device;
  return profile(&custom.plan);
}

// The kernel under way loads a matrix `passes` times, in tiles of rows, and computes nothing.
static struct read_job {
  int64_t rows, row_bytes;
  int64_t tile_rows, tile_row_bytes;
  int64_t passes;
} reading;

static void prepare_read(const wp_plan *plan, wp_program *program) {
  (void)plan;
  wp_program_allocate(program, "tile", reading.tile_rows * reading.tile_row_bytes);
  program->axis_count = 3;
  program->axes[0] = (wp_item_axis){reading.passes};
  program->axes[1] = (wp_item_axis){reading.rows / reading.tile_rows};
  program->axes[2] = (wp_item_axis){wp_ceil_div(reading.row_bytes, reading.tile_row_bytes), .tail = 1};
  program->items = program->axes[0].extent * program->axes[1].extent * program->axes[2].extent;
  program->item_name = "tile";
  program->overlap = WP_ALL_AT_ONCE;
}

static int64_t read_tile(wp_core *core, const wp_program *program, const wp_step *at) {
  int64_t column = at->item % program->axes[2].extent * reading.tile_row_bytes;
  int64_t row = at->item / program->axes[2].extent % program->axes[1].extent * reading.tile_rows;
  wp_dma dma = wp_dma_row(WP_INPUT, row * reading.row_bytes + column, program->buffers[0],
                          wp_min(reading.tile_row_bytes, reading.row_bytes - column));
  dma.loops[0] = (wp_dma_loop){reading.tile_rows, reading.row_bytes, reading.tile_row_bytes};
  wp_dma_load(core, &dma);
  return 1;
}

bool run_dma_reads(const json_t *record, trial *run) {
  static const wp_kernel kernel = {.prepare = prepare_read, .share = share_evenly, .step = read_tile};
  if (!is_op(record, "read_gm_to_ub")) return false;
  const json_t *tile = json_object_get(record, "tile");
  reading = (struct read_job){extent_of(record, 0, 0), extent_of(record, 0, 1) * element_bytes(record),
                              item_of(tile, 0), item_of(tile, 1) * element_bytes(record),
                              integer_or(record, "passes", 1)};
  run->demand =
      profile_kernel(record, &kernel, (int64_t[WP_MAX_INPUTS]){reading.rows * reading.row_bytes}, 0);
  return true;
}

// The kernel under way combines two tensors of one shape, with one instruction for each tile.
static struct combine_job {
  wp_dtype dtype;
  wp_voperation operation;
  int64_t bytes, tile_bytes;
  bool double_buffer;
} combining;

static void prepare_combine(const wp_plan *plan, wp_program *program) {
  (void)plan;
  for (int i = 0; i < 3; i++) wp_program_allocate(program, "tile", combining.tile_bytes);
  program->items = wp_ceil_div(combining.bytes, combining.tile_bytes);
  program->axis_count = 1;
  program->axes[0] = (wp_item_axis){program->items, .tail = 1};
  program->item_name = "tile";
  program->overlap = combining.double_buffer ? WP_ALL_AT_ONCE : WP_IN_TURN;
}

static int64_t combine_tile(wp_core *core, const wp_program *program, const wp_step *at) {
  const wp_ub_buffer *tiles = program->buffers;
  const int64_t first = at->item * combining.tile_bytes;
  const int64_t bytes = wp_min(combining.tile_bytes, combining.bytes - first);
  for (int i = 0; i < 2; i++) {
    const wp_dma load = wp_dma_row(WP_INPUT + i, first, tiles[i], bytes);
    wp_dma_load(core, &load);
  }
  wp_ub_binary(wp_counted(core, combining.dtype, bytes / wp_dtypes[combining.dtype].bytes),
               wp_dense(&tiles[2], 0), wp_dense(&tiles[0], 0), combining.operation, wp_dense(&tiles[1], 0));
  const wp_dma store = wp_dma_row(WP_OUTPUT, first, tiles[2], bytes);
  wp_dma_store(core, &store);
  return 1;
}

// The 910B has no element-wise jobs here. The framework's tiles are not published, and are taken to be 16
// KiB.
bool run_ub_vector_kernel(const json_t *record, trial *run) {
  static const wp_kernel kernel = {.prepare = prepare_combine, .share = share_evenly, .step = combine_tile};
  const json_t *shapes = json_object_get(record, "shapes"), *shape = json_array_get(shapes, 0);
  const bool is_framework = strcmp(text_of(record, "impl"), "framework reference") == 0;
  const int64_t size = element_bytes(record);
  if (is_of_950(record) || !(is_framework || strcmp(text_of(record, "impl"), "vector") == 0) ||
      !json_equal(shape, json_array_get(shapes, 1)) || (size != 2 && size != 4))
    return false;
  combining =
      (struct combine_job){size == 2 ? WP_FLOAT16 : WP_FLOAT32, is_op(record, "add") ? WP_V_ADD : WP_V_MAX,
                           size, integer_or(record, "tile_elems", (16 << 10) / size) * size,
                           is_framework || json_is_true(json_object_get(record, "double_buffer"))};
  for (size_t axis = 0; axis < json_array_size(shape); axis++) combining.bytes *= item_of(shape, axis);
  run->demand = profile_kernel(record, &kernel, (int64_t[WP_MAX_INPUTS]){combining.bytes, combining.bytes},
                               combining.bytes);
  return true;
}

// Vector kernels that a job can express. Hand-written ones had the whole physical UB.
bool run_vector_job(const json_t *record, trial *run) {
  if (!is_of_950(record)) return false;
  const char *impl = text_of(record, "impl");
  wp_job job = {.shapes = {true, 2}, .cores = {true, integer_or(record, "cores", DEFAULT_CORES)}};
  snprintf(job.op, sizeof job.op, "%s", text_of(record, "op"));
  snprintf(job.dtype, sizeof job.dtype, "%s", text_of(record, "dtype"));
  for (int i = 0; i < job.shapes.count; i++) {
    const json_t *shape = json_array_get(json_object_get(record, "shapes"), i);
    wp_list *list = &job.shapes.lists[i];
    for (; list->count < wp_min((int64_t)json_array_size(shape), WP_MAX_RANK); list->count++)
      list->values[list->count] = item_of(shape, list->count);
  }
  if (strcmp(impl, "vector") == 0) {
    job.ub_bytes = (wp_number){true, WP_MAX_UB_BYTES};
    job.override.tile_elements = (wp_number){true, integer_or(record, "tile_elems", 0)};
    job.override.double_buffer = (wp_number){true, json_is_true(json_object_get(record, "double_buffer"))};
  } else if (strcmp(impl, "framework reference") != 0) {
    return false;
  }
  wp_error error;
  wp_plan *plan = wp_plan_create(&job, NULL, 0, &error);
  if (!plan) return false;
  run->demand = profile(plan);
  wp_plan_destroy(plan);
  return true;
}
