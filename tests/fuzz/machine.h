// Runs any bytes as a kernel, briefly, if they pass as one.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "emulator/emulator.h"
#include "protocol/packer.h"

enum { FUZZ_TENSOR_BYTES = 1024, FUZZ_SLICES = 12, FUZZ_SCRATCH_BYTES = 256 << 20 };

static inline uint8_t mark_at(int offset) { return offset % 4 ? 0 : (uint8_t)(offset / 4); }

// Sanitizers see an overrun of the padding, and the input's marks show a write that got past the checks.
static inline void *new_fuzz_tensor(void) {
  uint8_t *data = aligned_alloc(WP_TENSOR_ALIGNMENT, FUZZ_TENSOR_BYTES + WP_TENSOR_PADDING);
  for (int i = 0; i < FUZZ_TENSOR_BYTES + WP_TENSOR_PADDING; i++) data[i] = mark_at(i);
  return data;
}

static inline void free_fuzz_tensor(const wp_simt_tensor *tensor) {
  const uint8_t *data = tensor->data;
  const int writable = tensor->use == WP_USE_READ ? 0 : FUZZ_TENSOR_BYTES;
  for (int i = writable; i < FUZZ_TENSOR_BYTES + WP_TENSOR_PADDING; i++) {
    if (data[i] != mark_at(i)) abort();
  }
  free(tensor->data);
}

static inline void advance_briefly(wp_task *task) {
  wp_error error;
  wp_task_state state = WP_TASK_RUNNING;
  for (int i = 0; i < FUZZ_SLICES && state == WP_TASK_RUNNING; i++)
    state = task->advance(task, (wp_slice){1, 0}, &error);
  wp_packer report;
  wp_packer_init(&report);
  if (state == WP_TASK_DONE && task->report) task->report(task, &report.writer);
  wp_packer_destroy(&report);
  task->destroy(task);
}

static inline void run_briefly(const wp_simt_request *request) {
  wp_task_needs needs;
  wp_error error;
  if (wp_simt_check(request, 1, &needs, &error) && needs.scratch_bytes <= FUZZ_SCRATCH_BYTES)
    advance_briefly(wp_simt_start(request, 1));
}

// As the kernel of a max pool, of a size that `choice` picks.
static inline void profile_bytecode(const void *bytes, size_t size, uint8_t choice) {
  const wp_job job = {.shape = {true, 4, {INT64_C(1) << choice % 50, 2, 2, 2}},
                      .kernel_size = {true, 1, {2}},
                      .source = {true, bytes, size}};
  wp_error error;
  wp_plan *plan = wp_plan_create(&job, NULL, 0, &error);
  if (plan && wp_analysis_bytes(plan, false) <= FUZZ_SCRATCH_BYTES)
    advance_briefly(wp_profile_start(plan, (wp_profile_options){.per_core = true}));
  wp_plan_destroy(plan);
}

// `bytes` is aligned to 8. `choice` picks the launch's shape, mode and instruction set.
static inline void launch_bytecode(const void *bytes, size_t size, uint8_t choice) {
  static const int64_t blocks[] = {1, 40, 96, 1024};
  wp_simt_tensor tensors[WP_MAX_PARAMETERS];
  wp_simt_request request = {.checked = choice & 1,
                             .isa = (choice >> 1 & 3) % WP_ISA_COUNT,
                             .grid = {1 + (choice >> 3 & 3), 1, 1},
                             .block = {1, 1, 1},
                             .dynamic_ub_bytes = 200,
                             .tensors = tensors};
  wp_error error;
  if (!wp_bytecode_open(bytes, size, &request.code, &error) ||
      !wp_device_for(&(wp_job){0}, &request.device, &error))
    return;
  const wp_bytecode_header *header = request.code.header;
  if (!wp_isa_available(request.isa)) request.isa = WP_ISA_PORTABLE;
  if (!header->is_mixed) request.block[0] = wp_min(blocks[choice >> 5 & 3], header->most_threads);
  for (int i = 0; i < (int)header->parameter_count; i++) {
    request.arguments[i] = 7;
    if (!request.code.parameters[i].is_pointer) continue;
    request.arguments[i] = wp_simt_tensor_pointer(request.tensor_count);
    tensors[request.tensor_count++] =
        (wp_simt_tensor){"x", i, (wp_tensor_use)(i % 3), 4, FUZZ_TENSOR_BYTES, new_fuzz_tensor()};
  }
  run_briefly(&request);
  for (int i = 0; i < request.tensor_count; i++) free_fuzz_tensor(&tensors[i]);
}
