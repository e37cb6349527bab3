// The kernels of kernels.asc, as checked launches. A tensor has data only if that decides addresses or
// branches.
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>

#include "emulator/compiler/compiler.h"
#include "emulator/emulator.h"
#include "emulator/runtime/simt_launch.h"
#include "tests/bench/estimate/record.h"
#include "tests/bench/estimate/trials.h"
#include "tests/support/random.h"

enum { MOST_ARGUMENTS = 6, WORD = 4 };

// A tensor if it has bytes, and else a number.
typedef struct {
  int64_t bytes;
  bool is_output;
  uint32_t *data;  // the launch frees it
  int64_t number;
} argument;

typedef struct {
  int64_t blocks, threads;  // of which the mixed form has one
  argument arguments[MOST_ARGUMENTS];
} kernel_launch;

static argument input(int64_t bytes) { return (argument){bytes}; }
static argument output(int64_t bytes) { return (argument){bytes, .is_output = true}; }
static argument number(int64_t value) { return (argument){.number = value}; }

static argument word_list(int64_t count) {
  void *data = aligned_alloc(WP_TENSOR_ALIGNMENT,
                             (size_t)wp_round_up(count * WORD + WP_TENSOR_PADDING, WP_TENSOR_ALIGNMENT));
  if (!data) errx(EXIT_FAILURE, "memory ran out");
  return (argument){count * WORD, .data = data};
}

static wp_demand run_request(const wp_simt_request *request, int64_t input_bytes) {
  wp_error error = {.message = "memory ran out"};
  wp_task_needs needs;
  wp_task *task = wp_simt_check(request, 1, &needs, &error) ? wp_simt_start(request, 1) : NULL;
  if (!task || task->advance(task, (wp_slice){1, INT64_MAX}, &error) != WP_TASK_DONE)
    errx(EXIT_FAILURE, "%s", error.message);
  const wp_simt_findings findings = wp_simt_findings_of(task);
  wp_ub_buffer buffers[WP_MAX_ARRAYS + 1];
  const wp_demand demand =
      wp_demand_of(&(wp_profile){wp_simt_facts(&findings, input_bytes, buffers), findings.tally->cores});
  task->destroy(task);
  return demand;
}

// The format gives the kernel's entry.
__attribute__((format(printf, 2, 3))) static wp_demand launch(const kernel_launch *given, const char *format,
                                                              ...) {
  char entry[64];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(entry, sizeof entry, format, arguments);
  va_end(arguments);
  wp_compiled kernel;
  if (!wp_compile(&(wp_compile_options){KERNELS_PATH, entry}, &kernel))
    errx(EXIT_FAILURE, "%s", kernel.diagnostics);
  wp_simt_tensor tensors[MOST_ARGUMENTS];
  wp_simt_request request = {wp_bytecode_view(kernel.checked.bytes, kernel.checked.size),
                             .isa = wp_isa_fastest(),
                             .checked = true,
                             .is_blank = true,
                             .grid = {given->blocks, 1, 1},
                             .block = {given->threads, 1, 1},
                             .tensors = tensors};
  wp_error error;
  if (!wp_device_for(&(wp_job){0}, &request.device, &error)) errx(EXIT_FAILURE, "%s", error.message);
  int64_t input_bytes = 0;
  for (int i = 0; i < (int)request.code.header->parameter_count; i++) {
    const argument *each = &given->arguments[i];
    request.arguments[i] =
        each->bytes ? wp_simt_tensor_pointer(request.tensor_count) : (uint64_t)each->number;
    if (!each->bytes) continue;
    tensors[request.tensor_count++] =
        (wp_simt_tensor){wp_bytecode_text(&request.code, request.code.parameters[i].name),
                         i,
                         each->is_output ? WP_USE_IN_OUT : WP_USE_READ,
                         1,
                         each->bytes,
                         each->data};
    if (!each->is_output) input_bytes += each->bytes;
  }
  const wp_demand demand = run_request(&request, input_bytes);
  for (int i = 0; i < request.tensor_count; i++) free(tensors[i].data);
  wp_compiled_release(&kernel);
  return demand;
}

static int64_t blocks_of(const json_t *record) {
  return integer_or(record, "blocks", integer_or(record, "cores", DEFAULT_CORES));
}

static int64_t threads_of(const json_t *record) {
  const int64_t total = integer_or(record, "total_threads", 0);
  return total ? total / blocks_of(record) : number_after(record, "impl", ", ");
}

static int64_t first_tensor_bytes(const json_t *record) {
  int64_t bytes = element_bytes(record);
  for (size_t axis = 0; extent_of(record, 0, axis); axis++) bytes *= extent_of(record, 0, axis);
  return bytes;
}

bool run_empty(const json_t *record, trial *run) {
  const bool calls_twice = is_op(record, "empty_two_calls");
  if (!calls_twice && !is_op(record, "empty")) return false;
  run->demand =
      impl_says(record, "SIMT function")
          ? launch(&(kernel_launch){blocks_of(record), 1, {number(calls_twice ? 2 : 1)}}, "empty_calls")
          : launch(&(kernel_launch){blocks_of(record), WP_MAX_LAUNCH_BOUND}, "empty");
  return true;
}

bool run_copy(const json_t *record, trial *run) {
  const bool has_records = is_op(record, "copy_records");
  if (!has_records && !(is_op(record, "copy") && impl_says(record, "SIMT,"))) return false;
  const int64_t bytes = first_tensor_bytes(record);
  const int64_t width = has_records ? extent_of(record, 0, 1) : element_bytes(record);
  kernel_launch copy = {
      blocks_of(record), threads_of(record), {input(bytes), output(bytes), number(bytes / width)}};
  run->demand = launch(&copy, "copy<%ld, %ld>", width,
                       has_records ? number_after(record, "kernel", "aligned to ") : width);
  return true;
}

bool run_add(const json_t *record, trial *run) {
  const int64_t width = number_after(record, "impl", "SIMT, ");
  if (!is_op(record, "add") || (width != 2 && width != 4)) return false;
  const int64_t bytes = first_tensor_bytes(record);
  kernel_launch add = {blocks_of(record),
                       threads_of(record),
                       {input(bytes), input(bytes), output(bytes), number(bytes / width)}};
  run->demand = launch(&add, "add<%s>", width == 2 ? "half" : "half2");
  return true;
}

bool run_gather(const json_t *record, trial *run) {
  if (!is_op(record, "random_gather")) return false;
  const int64_t entries = extent_of(record, 0, 0);
  const int64_t count = extent_of(record, 1, 0);
  const argument indices = word_list(count);
  uint64_t random = 1;
  for (int64_t i = 0; i < count; i++) indices.data[i] = (uint32_t)random_between(&random, 0, entries - 1);
  const bool is_mixed = impl_says(record, "SIMT function");
  kernel_launch gather = {blocks_of(record),
                          is_mixed ? 1 : threads_of(record),
                          {input(entries * WORD), indices, output(count * WORD), number(entries),
                           number(count), number(threads_of(record))}};
  run->demand = launch(&gather, "%s", is_mixed ? "mixed_gather" : "gather");
  return true;
}

bool run_sparse_matvec(const json_t *record, trial *run) {
  enum { MOST_ROW_ENTRIES = 64 };
  if (!is_op(record, "sparse_matvec")) return false;
  const int64_t rows = extent_of(record, 0, 0);
  const int64_t width = extent_of(record, 0, 1);
  const argument bounds = word_list(rows + 1);
  argument columns = word_list(rows * MOST_ROW_ENTRIES);
  uint64_t random = 1;
  uint32_t entries = 0;
  for (int64_t row = 0; row < rows; row++) {
    bounds.data[row] = entries;
    int64_t wanted = random_between(&random, 1, MOST_ROW_ENTRIES);
    for (int64_t column = 0; column < width; column++) {
      if (random_between(&random, 1, width - column) > wanted) continue;
      columns.data[entries++] = (uint32_t)column;
      wanted--;
    }
  }
  bounds.data[rows] = entries;
  columns.bytes = (int64_t)entries * WORD;
  kernel_launch product = {
      blocks_of(record),
      threads_of(record),
      {bounds, columns, input(columns.bytes), input(width * WORD), output(rows * WORD), number(rows)}};
  run->demand = launch(&product, "sparse_matvec<%d>", impl_says(record, "a warp to") ? WP_WARP_LANES : 1);
  return true;
}

// The measurement is of one call, less an empty one.
bool run_warp_loads(const json_t *record, trial *run) {
  enum { CALLS = 16, CALL_BYTES = 64 << 10 };
  if (!is_op(record, "warp_loads")) return false;
  int lane_stride = 1;
  if (impl_says(record, "32 sectors")) lane_stride = WP_SECTOR_BYTES / WORD;
  if (impl_says(record, "all in one")) lane_stride = 0;
  kernel_launch loads = {
      1, 1, {input(CALLS * CALL_BYTES), output(WORD), number(CALLS), number(CALL_BYTES / WORD)}};
  run->baseline = launch(&loads, "warp_loads<0, 0, 0>");
  run->demand = launch(&loads, "warp_loads<%ld, %ld, %d>", extent_of(record, 0, 0),
                       wp_max(lane_stride * WP_WARP_LANES, 1), lane_stride);
  run->calls = CALLS;
  return true;
}

// These records only name their kernels, so the tiles and the first one's threads are guesses.
bool run_transpose(const json_t *record, trial *run) {
  const bool has_tiles = impl_says(record, "SIMT via");
  if (!is_op(record, "transpose") || !(has_tiles || impl_says(record, "SIMT on GM"))) return false;
  const int64_t bytes = first_tensor_bytes(record);
  kernel_launch transpose = {blocks_of(record),
                             has_tiles ? threads_of(record) : WP_MAX_LAUNCH_BOUND,
                             {input(bytes), output(bytes), number(extent_of(record, 0, 0))}};
  const int padding = impl_says(record, "padded") ? 2 : 0;
  run->demand =
      has_tiles ? launch(&transpose, "transpose_tiles<%d>", padding) : launch(&transpose, "transpose");
  return true;
}
