// Each checker meets a kernel that has its fault, beside the same kernel without it.
#include <string.h>

#include "emulator/device/dma.h"
#include "emulator/device/monitor.h"
#include "tests/support/custom_kernel.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"
#include "tests/support/tensors.h"

enum { TILES = 8, BLOCKS = 4, TILE_BYTES = 256, TOTAL_BYTES = TILES * TILE_BYTES, FAULTY_TILE = 7 };
enum { UB_BYTES = 253952 };  // of the default chip

// A copy through the UB. A fault changes the two transfers of its last tile.
typedef struct {
  wp_dma load, store;
} copy;

typedef struct {
  const char *check, *operation, *buffer;
  int64_t address;
  void (*spoil)(copy *tile);
  bool needs_data;
} fault;

static void load_past_tensor(copy *tile) { tile->load.global_offset += 1; }
static void load_before_tensor(copy *tile) { tile->load.global_offset = -4; }
static void store_past_tensor(copy *tile) { tile->store.global_offset += 1; }
static void store_into_input(copy *tile) { tile->store.slot = WP_INPUT; }
static void load_into_neighbour(copy *tile) { tile->load.ub_offset = 32; }
static void store_from_neighbour(copy *tile) { tile->store.ub_offset = 32; }
static void buffer_past_ub(copy *tile) { tile->load.buffer.offset = UB_BYTES - 32; }
static void long_row(copy *tile) { tile->load.row_bytes = 1 << 21; }
static void many_rows(copy *tile) { tile->load.loops[0].count = 4096; }
static void load_too_little(copy *tile) { tile->load.row_bytes -= 3; }
static void store_too_little(copy *tile) { tile->store.row_bytes -= 5; }
static void store_over_other_core(copy *tile) { tile->store.global_offset = 70; }

static void misalign(copy *tile) {
  tile->load.row_bytes = 8;
  tile->load.ub_offset = 4;
}

static void misalign_rows(copy *tile) {
  tile->load.row_bytes = 8;
  tile->load.loops[0] = (wp_dma_loop){2, 8, 40};
}

static const fault faults[] = {
    {"global_bounds", "dma_load", "inputs[0]", TOTAL_BYTES, load_past_tensor},
    {"global_bounds", "dma_load", "inputs[0]", -4, load_before_tensor},
    {"global_bounds", "dma_store", "outputs[0]", TOTAL_BYTES, store_past_tensor},
    {"global_bounds", "dma_store", "inputs[0]", TOTAL_BYTES - TILE_BYTES, store_into_input},
    {"ub_bounds", "dma_load", "tile", TILE_BYTES + 31, load_into_neighbour},
    {"ub_bounds", "dma_store", "tile", TILE_BYTES + 31, store_from_neighbour},
    {"ub_bounds", "dma_load", "tile", 32, buffer_past_ub},
    {"alignment", "dma_load", "tile", 4, misalign},
    {"alignment", "dma_load", "tile", 40, misalign_rows},
    {"dma_limits", "dma_load", "tile", 0, long_row},
    {"dma_limits", "dma_load", "tile", 0, many_rows},
    {"uninitialized_read", "dma_store", "tile", TILE_BYTES - 3, load_too_little, true},
    {"output_unwritten", "launch", "outputs[0]", TOTAL_BYTES - 5, store_too_little, true},
    {"output_overlap", "dma_store", "outputs[0]", 70, store_over_other_core, true},
};

static const fault *injected;

static void prepare(const wp_plan *plan, wp_program *program) {
  (void)plan;
  program->items = TILES;
  program->item_name = "tile";
  wp_program_allocate(program, "tile", TILE_BYTES);
  wp_program_allocate(program, "neighbour", TILE_BYTES);
}

static int64_t step(wp_core *core, const wp_program *program, const wp_step *at) {
  copy tile = {wp_dma_row(WP_INPUT, at->item * TILE_BYTES, program->buffers[0], TILE_BYTES),
               wp_dma_row(WP_OUTPUT, at->item * TILE_BYTES, program->buffers[0], TILE_BYTES)};
  if (injected && at->item == FAULTY_TILE) injected->spoil(&tile);
  wp_dma_load(core, &tile.load);
  wp_dma_store(core, &tile.store);
  return 1;
}

static int64_t item_of(const wp_program *program, int64_t element) {
  (void)program;
  return element / TILE_BYTES;
}

static const wp_kernel copy_kernel = {
    .prepare = prepare, .share = share_evenly, .step = step, .item_of = item_of};

static bool copies(bool with_data, wp_error *error) {
  custom_plan custom;
  custom_plan_init(&custom, &copy_kernel, BLOCKS, (int64_t[WP_MAX_INPUTS]){TOTAL_BYTES}, TOTAL_BYTES);
  test_tensor input = tensor_create(&custom.plan.summary.inputs[0], 0);
  test_tensor output = tensor_create(&custom.plan.summary.outputs[0], 0);
  tensor_fill(&input, fill_named("random", 1), one_long_slice);
  wp_run_request request = {WP_ISA_PORTABLE, 1, {input.data}, {output.data}, .checked = true};
  wp_task *task = with_data ? wp_run_start(&custom.plan, &request)
                            : wp_profile_start(&custom.plan, (wp_profile_options){0});
  json_t *report = report_of(task, one_long_slice, error);
  bool clean = report != NULL;
  if (clean && with_data) ck_assert_mem_eq(input.data, output.data, TOTAL_BYTES);
  json_decref(report);
  tensor_destroy(&input);
  tensor_destroy(&output);
  return clean;
}

static void assert_names_the_fault(const wp_error *error) {
  ck_assert_int_eq(error->code, WP_DEVICE_FAULT);
  ck_assert_str_eq(detail_at(error, "check").text, injected->check);
  ck_assert_str_eq(detail_at(error, "operation").text, injected->operation);
  ck_assert_str_eq(detail_at(error, "buffer").text, injected->buffer);
  ck_assert_int_eq(detail_at(error, "address").number, injected->address);
  ck_assert_int_eq(detail_at(error, "core").number, BLOCKS - 1);
  ck_assert_int_eq(detail_at(error, "tile").number, FAULTY_TILE);
  assert_mentions(error->message,
                  (const char *[MAX_PHRASES]){injected->check, "core 3", "tile 7", injected->operation});
}

START_TEST(a_faulty_copy_is_caught_and_a_clean_one_is_not) {
  wp_error error = {0};
  injected = NULL;
  ck_assert_msg(copies(true, &error) && copies(false, &error), "%s", error.message);
  injected = &faults[_i];
  ck_assert(!copies(true, &error));
  assert_names_the_fault(&error);
  ck_assert_int_eq(copies(false, &error), injected->needs_data);
  if (!injected->needs_data) assert_names_the_fault(&error);
}

// Profiles a shipped kernel after `spoil` has changed its tiling.
static wp_error fault_of(const wp_job *job, void (*spoil)(wp_plan *plan)) {
  wp_plan *plan = plan_job(job);
  if (spoil) spoil(plan);
  plan->program = (wp_program){.blocks = plan->block_dim, .batch = 1};
  plan->strategy->kernel->prepare(plan, &plan->program);
  wp_error error = {0};
  json_decref(report_of(wp_profile_start(plan, (wp_profile_options){0}), one_long_slice, &error));
  wp_plan_destroy(plan);
  return error;
}

static int64_t *field_of(wp_plan *plan, const char *name) {
  return &plan->tiling[wp_name_find(plan->tiling_fields, name)];
}

static void lengthen_window(wp_plan *plan) { *field_of(plan, "dKernel") = 2; }

START_TEST(a_gather_past_its_buffer_names_the_lane) {
  wp_job job = {
      .shape = LIST(1, 1, 1, 1, 80), .kernel_size = LIST(1, 1, 2), .override.tile = LIST(1, 1, 1, 40)};
  ck_assert_int_eq(fault_of(&job, NULL).code, WP_OK);
  wp_error error = fault_of(&job, lengthen_window);
  ck_assert_str_eq(detail_at(&error, "check").text, "gather_bounds");
  ck_assert_int_eq(detail_at(&error, "lane").number, 0);
  ck_assert_int_eq(detail_at(&error, "address").number, 80 * 4);
}

static void outgrow_offsets(wp_plan *plan) {
  *field_of(plan, "wStride") += 1;
  *field_of(plan, "inputBufferSize") += 1024;
}

START_TEST(a_gather_offset_past_16_bits_is_caught) {
  wp_job job = {.shape = LIST(1, 1, 1, 1, 65600),
                .dtype = "float16",
                .kernel_size = LIST(1),
                .stride = LIST(1, 1, 65535),
                .strategy = "gather",
                .override = {.tile = LIST(1, 1, 1, 2), .double_buffer = NUMBER(0)}};
  ck_assert_int_eq(fault_of(&job, NULL).code, WP_OK);
  wp_error error = fault_of(&job, outgrow_offsets);
  ck_assert_str_eq(detail_at(&error, "check").text, "gather_range");
  ck_assert_int_eq(detail_at(&error, "lane").number, 1);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_faulty_copy_is_caught_and_a_clean_one_is_not, 0, WP_COUNT(faults));
  tcase_add_test(tests, a_gather_past_its_buffer_names_the_lane);
  tcase_add_test(tests, a_gather_offset_past_16_bits_is_caught);
}
