#include "server/executor.h"

#include "tests/support/wire.h"

// Takes a set number of slices, or goes on until it is cancelled.
typedef struct {
  wp_work work;
  wp_task task;
  int64_t slices;
} counted_work;

static counted_work endless = {.slices = INT64_MAX}, behind = {.slices = 1}, brief = {.slices = 3};
static wp_work *ended[3];
static int ended_count;

static wp_task_state count_down(wp_task *task, wp_slice slice, wp_error *error) {
  (void)slice;
  (void)error;
  counted_work *work = (counted_work *)((char *)task - offsetof(counted_work, task));
  return --work->slices > 0 ? WP_TASK_RUNNING : WP_TASK_DONE;
}

static void keep(wp_task *task) { (void)task; }

static wp_task *start(const wp_work *work, const void *subject) {
  (void)subject;
  wp_task *task = &((counted_work *)work)->task;
  *task = (wp_task){.advance = count_down, .destroy = keep};
  return task;
}

static void on_ended(wp_work *work) { ended[ended_count++] = work; }

static void submit(wp_executor *executor, wp_backlog *backlog, counted_work *counted) {
  wp_error error;
  wp_work_add_step(&counted->work, start, NULL);
  ck_assert(wp_executor_submit(executor, backlog, &counted->work, &error));
}

START_TEST(backlogs_take_turns_and_keep_their_order) {
  uv_loop_t loop;
  wp_executor executor;
  wp_backlog busy, other;
  ck_assert_int_eq(uv_loop_init(&loop), 0);
  ck_assert_int_eq(wp_executor_init(&executor, &loop, on_ended), 0);
  wp_backlog_init(&busy);
  wp_backlog_init(&other);
  submit(&executor, &busy, &endless);
  submit(&executor, &busy, &behind);
  submit(&executor, &other, &brief);
  while (ended_count == 0) uv_run(&loop, UV_RUN_ONCE);
  atomic_store(&endless.work.stop_reason, WP_CANCELLED);
  wp_executor_close(&executor);
  uv_run(&loop, UV_RUN_DEFAULT);
  ck_assert_int_eq(uv_loop_close(&loop), 0);

  ck_assert_int_eq(ended_count, 3);
  ck_assert(ended[0] == &brief.work && ended[1] == &endless.work && ended[2] == &behind.work);
  ck_assert_int_eq(endless.work.error.code, WP_CANCELLED);
  ck_assert_int_eq(brief.slices + behind.slices, 0);
}

void add_tests(TCase *tests) { tcase_add_test(tests, backlogs_take_turns_and_keep_their_order); }
