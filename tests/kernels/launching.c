#include "tests/kernels/launching.h"

#include <stdlib.h>

enum { THREADS = 2, SLICE_NS = 100 * 1000 };

static wp_simt_request request_for(const wp_program_bytes *program, const test_launch *launch,
                                   wp_simt_tensor *tensors) {
  wp_simt_request request = {.code = bytecode_of(program),
                             .dynamic_ub_bytes = launch->dynamic_ub_bytes,
                             .tiling_key = launch->tiling_key,
                             .tensors = tensors};
  wp_error error;
  ck_assert_msg(wp_device_for(&(wp_job){0}, &request.device, &error), "%s", error.message);
  for (int axis = 0; axis < 3; axis++) {
    request.grid[axis] = wp_max(launch->grid[axis], 1);
    request.block[axis] = wp_max(launch->block[axis], 1);
  }
  for (int i = 0; i < (int)request.code.header->parameter_count; i++) {
    const test_argument *argument = &launch->arguments[i];
    request.arguments[i] = argument->data ? wp_simt_tensor_pointer(request.tensor_count) : argument->bits;
    if (!argument->data) continue;
    size_t room = (size_t)wp_round_up((int64_t)argument->bytes + WP_TENSOR_PADDING, WP_TENSOR_ALIGNMENT);
    void *data = memset(aligned_alloc(WP_TENSOR_ALIGNMENT, room), 0, room);
    if (argument->use != WP_USE_OUT) memcpy(data, argument->data, argument->bytes);
    tensors[request.tensor_count++] =
        (wp_simt_tensor){wp_bytecode_text(&request.code, request.code.parameters[i].name),
                         i,
                         argument->use,
                         (int)argument->element_bytes,
                         (int64_t)argument->bytes,
                         data};
  }
  return request;
}

static void run(const wp_simt_request *request, int threads, json_t **profile, wp_error *error) {
  wp_task *task = wp_simt_start(request, threads);
  ck_assert_ptr_nonnull(task);
  wp_task_state state = WP_TASK_RUNNING;
  while (state == WP_TASK_RUNNING)
    state = task->advance(task, (wp_slice){threads, wp_now_ns() + SLICE_NS}, error);
  if (state == WP_TASK_DONE && profile && task->report) {
    recorder record = recorder_start();
    task->report(task, &record.writer);
    json_t *reply = recorder_finish(&record);
    *profile = json_incref(json_object_get(reply, "profile"));
    json_decref(reply);
  }
  task->destroy(task);
}

wp_error launch_on(const wp_compiled *kernel, const test_launch *launch, wp_isa isa, bool checked,
                   json_t **profile) {
  wp_simt_tensor tensors[WP_MAX_PARAMETERS];
  wp_simt_request request = request_for(checked ? &kernel->checked : &kernel->fast, launch, tensors);
  request.isa = isa;
  request.checked = checked;
  wp_error error = {.code = WP_OK};
  wp_task_needs needs;
  const int threads = launch->threads ? launch->threads : THREADS;
  if (wp_simt_check(&request, threads, &needs, &error)) run(&request, threads, profile, &error);
  for (const wp_simt_tensor *tensor = tensors; tensor < tensors + request.tensor_count; tensor++) {
    if (error.code == WP_OK && tensor->use != WP_USE_READ)
      memcpy(launch->arguments[tensor->parameter].data, tensor->data, (size_t)tensor->bytes);
    free(tensor->data);
  }
  return error;
}

static bool is_written(const test_argument *argument) {
  return argument->data && argument->use != WP_USE_READ;
}

// The same launch, with copies of what it writes.
static test_launch copy_of(const test_launch *launch) {
  test_launch copy = *launch;
  for (test_argument *each = copy.arguments; each < copy.arguments + WP_MAX_PARAMETERS; each++) {
    if (is_written(each)) each->data = memcpy(malloc(each->bytes), each->data, each->bytes);
  }
  return copy;
}

static void release_copy(const test_launch *copy) {
  for (int i = 0; i < WP_MAX_PARAMETERS; i++) {
    if (is_written(&copy->arguments[i])) free(copy->arguments[i].data);
  }
}

static void run_soundly(const wp_compiled *kernel, const test_launch *launch, wp_isa isa, bool checked) {
  wp_error error = launch_on(kernel, launch, isa, checked, NULL);
  ck_assert_msg(error.code == WP_OK, "%s, %s: %s", wp_isa_names[isa], checked ? "checked" : "fast",
                error.message);
}

// Runs it from the contents of `start`, and expects those of `end`.
static void run_again(const wp_compiled *kernel, const test_launch *start, const test_launch *end, wp_isa isa,
                      bool checked) {
  const test_launch again = copy_of(start);
  run_soundly(kernel, &again, isa, checked);
  for (int i = 0; i < WP_MAX_PARAMETERS; i++) {
    const test_argument *argument = &again.arguments[i];
    if (!is_written(argument) || memcmp(argument->data, end->arguments[i].data, argument->bytes) == 0)
      continue;
    ck_abort_msg("%s, %s: argument %d differs from the portable fast run's", wp_isa_names[isa],
                 checked ? "checked" : "fast", i);
  }
  release_copy(&again);
}

void launch_everywhere(const wp_compiled *kernel, const test_launch *launch) {
  const test_launch start = copy_of(launch);
  run_soundly(kernel, launch, WP_ISA_PORTABLE, false);
  for (wp_isa isa = 0; isa < WP_ISA_COUNT; isa++) {
    if (!wp_isa_available(isa)) continue;
    if (isa != WP_ISA_PORTABLE) run_again(kernel, &start, launch, isa, false);
    run_again(kernel, &start, launch, isa, true);
  }
  release_copy(&start);
}

void run_text(const char *source, const test_launch *launch) {
  wp_compiled kernel = compile_text(source, NULL);
  launch_everywhere(&kernel, launch);
  wp_compiled_release(&kernel);
}
