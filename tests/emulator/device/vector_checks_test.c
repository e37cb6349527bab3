// Each check of the vector unit meets a function that has its fault, beside the same function without it.
#include <string.h>

#include "emulator/device/scalar.h"
#include "emulator/device/turns.h"
#include "emulator/device/vector/instructions.h"
#include "tests/support/lone_core.h"
#include "tests/support/reports.h"
#include "tests/support/suite.h"

// It has rows of ROW values, PITCH apart, and the last row ends the buffer. Nothing else is ever written.
enum { ROWS = 4, ROW = 12, PITCH = 16, VALUES = (ROWS - 1) * PITCH + ROW };
static const wp_ub_buffer box = {"box", 64, VALUES * 4};
static const wp_ub_buffer wide = {"wide", 1024, 200000};

static wp_vmask words(wp_core *core, int count) { return wp_vmask_of(core, WP_INT32, count); }

static void write_rows(wp_core *core, int64_t bits) {
  wp_vreg values;
  wp_vfill(words(core, ROW), &values, bits);
  for (int row = 0; row < ROWS; row++) wp_vstore(words(core, ROW), &box, row * PITCH, &values);
}

// Each takes an `error` of 0 or 1.

static void load_past_the_end(wp_core *core, int error) {
  wp_vreg values;
  wp_vload(words(core, ROW + error), &values, &box, VALUES - ROW);
}

static void store_past_the_end(wp_core *core, int error) {
  wp_vstore_unaligned(words(core, 5), &box, VALUES - 5 + error, &(wp_vreg){0}, true);
}

static void store_before_the_start(wp_core *core, int error) {
  wp_vstore_unaligned(words(core, 5), &box, -error, &(wp_vreg){0}, true);
}

static void load_off_a_block(wp_core *core, int error) {
  wp_vreg values;
  wp_vload(words(core, 4), &values, &box, error);
}

static void store_off_a_block(wp_core *core, int error) {
  wp_vstore(words(core, 4), &box, error, &(wp_vreg){0});
}

static void load_between_rows(wp_core *core, int error) {
  wp_vreg values;
  wp_vload_unaligned(words(core, 4), &values, &box, ROW - 4 + error);
}

static void broadcast_from_between_rows(wp_core *core, int error) {
  wp_vreg values;
  wp_vload_broadcast(words(core, 64), &values, &box, ROW - 1 + error);
}

// The inactive lanes lie far outside.
static wp_vreg offsets_of_column(wp_core *core, int rows, int column) {
  wp_vreg offsets;
  wp_vramp(words(core, rows), &offsets, 0);
  wp_vmultiply_scalar(words(core, rows), &offsets, &offsets, PITCH);
  wp_vadd_scalar(words(core, rows), &offsets, &offsets, column);
  return offsets;
}

static void gather_a_column(wp_core *core, int rows, int column) {
  wp_vreg offsets = offsets_of_column(core, rows, column), values;
  wp_vgather(words(core, rows), &values, &box, WP_INT32, &offsets);
}

static void gather_past_the_end(wp_core *core, int error) { gather_a_column(core, ROWS, ROW - 1 + error); }
static void gather_before_the_start(wp_core *core, int error) { gather_a_column(core, ROWS, -error); }
static void gather_between_rows(wp_core *core, int error) { gather_a_column(core, 2, ROW - 1 + error); }

// Data may equal what unwritten memory holds.
static void gather_look_alikes(wp_core *core, int error) {
  write_rows(core, WP_UNWRITTEN_HALF * INT64_C(0x10001));
  gather_between_rows(core, error);
}

static void gather_part_of_a_value(wp_core *core, int error) {
  wp_vstore_unaligned(wp_vmask_of(core, WP_INT8, 4 - error), &box, ROW * 4, &(wp_vreg){0}, true);
  gather_a_column(core, 1, ROW);
}

static void wrap_signed_offsets(wp_core *core, int error) {
  const wp_vmask mask = wp_vmask_of(core, WP_INT16, 8);
  wp_vreg offsets, values;
  wp_vstore_unaligned(mask, &wide, INT16_MAX - 7, &(wp_vreg){0}, true);
  wp_vramp(mask, &offsets, INT16_MAX - 7 + error);
  wp_vgather(mask, &values, &wide, WP_INT16, &offsets);
}

static void narrow_long_offsets(wp_core *core, int error) {
  wp_vreg offsets, narrowed;
  wp_vramp(words(core, 8), &offsets, UINT16_MAX - 7 + error);
  wp_vnarrow_offsets(words(core, 8), &narrowed, &offsets, &wide);
}

static void scatter_a_column(wp_core *core, int rows, int column) {
  const wp_vreg offsets = offsets_of_column(core, rows, column);
  wp_vscatter(words(core, rows), &box, WP_INT32, &offsets, &offsets);
}

static void scatter_past_the_end(wp_core *core, int error) { scatter_a_column(core, ROWS, ROW - 1 + error); }

static void gather_beside_a_scatter(wp_core *core, int error) {
  scatter_a_column(core, 2, ROW);
  gather_a_column(core, 2, ROW + error);
}

static void transpose_too_wide(wp_core *core, int error) {
  wp_vtranspose(core, WP_INT32, (wp_ub_matrix){&wide, 0, 16}, (wp_ub_matrix){&box, 0, PITCH}, 2, ROW + error);
}

static void read_a_scalar_between_rows(wp_core *core, int error) {
  wp_scalar_load(core, &box, ROW - 1 + error, 4);
}
static void write_a_scalar_past_the_end(wp_core *core, int error) {
  wp_scalar_store(core, &box, VALUES - 1 + error, 4, 0);
}

static void expand_past_the_input(wp_core *core, int error) {
  static char input[24];
  core->global[WP_INPUT] = (wp_region){input, sizeof input};
  wp_nddma_load(core, &(wp_nddma){WP_INPUT, error, 0, box, 4, 3, {{2, 3}, {5, 0}, {3, 1}}});
}

// Three lanes add to values 0, 1 and `third`. A fourth would leave the buffer, but is not kept.
static void add_by_data(wp_core *core, int32_t third) {
  wp_vreg offsets = {0}, values;
  wp_vflags kept = {0};
  memcpy(&offsets, (int32_t[]){0, 1, third, -5}, 4 * sizeof third);
  memset(&kept, -1, 3 * sizeof third);
  wp_vgather_by_data(words(core, 4), &values, &box, &offsets, &kept);
  wp_vscatter_by_data(words(core, 4), &box, &offsets, &values, &kept);
}

static void collide_by_data(wp_core *core, int error) { add_by_data(core, 2 - error); }
static void pass_the_end_by_data(wp_core *core, int error) { add_by_data(core, VALUES - 1 + error); }
static void read_between_rows_by_data(wp_core *core, int error) { add_by_data(core, ROW - 1 + error); }

// A profile skips turns, but never the last.
static void overrun_in_the_last_turn(wp_core *core, int error) {
  for (wp_turns each = wp_alike(core, VALUES + error); wp_next(&each);)
    wp_vstore_unaligned(words(core, 1), &box, each.turn, &(wp_vreg){0}, true);
}

static const struct {
  void (*function)(wp_core *core, int error);
  const char *check;
  int64_t address, lane;
  bool needs_data;
} faults[] = {
    {load_past_the_end, "ub_bounds", VALUES * 4 + 3, ROW},
    {store_past_the_end, "ub_bounds", VALUES * 4 + 3, 4},
    {store_before_the_start, "ub_bounds", -4, 0},
    {load_off_a_block, "alignment", 4, 0},
    {store_off_a_block, "alignment", 4, 0},
    {load_between_rows, "uninitialized_read", ROW * 4, 3},
    {broadcast_from_between_rows, "uninitialized_read", ROW * 4, 0},
    {gather_past_the_end, "gather_bounds", VALUES * 4, ROWS - 1},
    {gather_before_the_start, "gather_range", -4, 0},
    {gather_between_rows, "uninitialized_read", ROW * 4, 0},
    {gather_look_alikes, "uninitialized_read", ROW * 4, 0},
    {gather_part_of_a_value, "uninitialized_read", ROW * 4 + 3, 0},
    {wrap_signed_offsets, "gather_range", INT16_MIN * 2, 7},
    {narrow_long_offsets, "gather_range", (UINT16_MAX + 1) * 2, 7},
    {scatter_past_the_end, "gather_bounds", VALUES * 4, ROWS - 1},
    {gather_beside_a_scatter, "uninitialized_read", (ROW + 1) * 4, 0},
    {collide_by_data, "scatter_collision", 4, 1, true},
    {pass_the_end_by_data, "gather_bounds", VALUES * 4, 2, true},
    {read_between_rows_by_data, "uninitialized_read", ROW * 4, 2},
    {transpose_too_wide, "uninitialized_read", ROW * 4, ROW},
    {read_a_scalar_between_rows, "uninitialized_read", ROW * 4, WP_NO_LANE},
    {write_a_scalar_past_the_end, "ub_bounds", VALUES * 4 + 3, WP_NO_LANE},
    {expand_past_the_input, "global_bounds", 27, WP_NO_LANE},
    {overrun_in_the_last_turn, "ub_bounds", VALUES * 4 + 3, 0},
};

static wp_error outcome_of(int row, wp_isa isa, bool has_data, int error) {
  wp_core *core = lone_core(isa, has_data);
  write_rows(core, 7);
  faults[row].function(core, error);
  wp_error fault = core->monitor->fault;
  wp_core_release(core);
  return fault;
}

static void try_row(int row, wp_isa isa, bool has_data) {
  wp_error fault = outcome_of(row, isa, has_data, 0);
  ck_assert_msg(fault.code == WP_OK, "%s", fault.message);
  fault = outcome_of(row, isa, has_data, 1);
  if (!has_data && (faults[row].needs_data || strcmp(faults[row].check, "uninitialized_read") == 0)) {
    ck_assert_int_eq(fault.code, WP_OK);
    return;
  }
  ck_assert_str_eq(detail_at(&fault, "check").text, faults[row].check);
  ck_assert_int_eq(detail_at(&fault, "address").number, faults[row].address);
  if (faults[row].lane != WP_NO_LANE) ck_assert_int_eq(detail_at(&fault, "lane").number, faults[row].lane);
}

START_TEST(a_faulty_function_is_caught_and_a_sound_one_is_not) {
  for (wp_isa isa = 0; isa < WP_ISA_COUNT; isa++) {
    if (!wp_isa_available(isa)) continue;
    try_row(_i, isa, false);
    try_row(_i, isa, true);
  }
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_faulty_function_is_caught_and_a_sound_one_is_not, 0, WP_COUNT(faults));
}
