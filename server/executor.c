#include "server/executor.h"

enum { SLICE_NS = 1000 * 1000 };

// Called with the lock held, which it drops during the slice. True if the backlog's first work ended.
static bool serve_next_backlog(wp_executor *executor) {
  wp_backlog *backlog = TAILQ_FIRST(&executor->turns);
  TAILQ_REMOVE(&executor->turns, backlog, in_turn);
  wp_work *work = TAILQ_FIRST(&backlog->queue);
  backlog->served = true;
  work->queued = false;
  uv_mutex_unlock(&executor->lock);
  bool ended = wp_work_advance(work, work->threads, SLICE_NS);
  uv_mutex_lock(&executor->lock);
  backlog->served = false;
  work->queued = !ended;
  if (ended) {
    TAILQ_REMOVE(&backlog->queue, work, in_queue);
    TAILQ_INSERT_TAIL(&executor->ended, work, in_queue);
  }
  if (!TAILQ_EMPTY(&backlog->queue)) TAILQ_INSERT_TAIL(&executor->turns, backlog, in_turn);
  return ended;
}

static void run_thread(void *context) {
  wp_executor *executor = context;
  uv_mutex_lock(&executor->lock);
  while (!executor->stopping || !TAILQ_EMPTY(&executor->turns)) {
    if (TAILQ_EMPTY(&executor->turns)) {
      uv_cond_wait(&executor->wake_thread, &executor->lock);
    } else if (serve_next_backlog(executor)) {
      // Unlocked, or the loop would wake only to wait for the lock.
      uv_mutex_unlock(&executor->lock);
      uv_async_send(&executor->wake_loop);
      uv_mutex_lock(&executor->lock);
    }
  }
  uv_mutex_unlock(&executor->lock);
}

static void deliver_ended(uv_async_t *handle) {
  wp_executor *executor = handle->data;
  struct wp_work_queue ended = TAILQ_HEAD_INITIALIZER(ended);
  uv_mutex_lock(&executor->lock);
  TAILQ_CONCAT(&ended, &executor->ended, in_queue);
  uv_mutex_unlock(&executor->lock);
  for (wp_work *work = TAILQ_FIRST(&ended), *next = NULL; work; work = next) {
    next = TAILQ_NEXT(work, in_queue);
    executor->on_ended(work);
  }
}

int wp_executor_init(wp_executor *executor, uv_loop_t *loop, void (*on_ended)(wp_work *work)) {
  *executor = (wp_executor){.on_ended = on_ended, .wake_loop.data = executor};
  TAILQ_INIT(&executor->turns);
  TAILQ_INIT(&executor->ended);
  int status = uv_mutex_init(&executor->lock);
  if (status == 0) status = uv_cond_init(&executor->wake_thread);
  return status ? status : uv_async_init(loop, &executor->wake_loop, deliver_ended);
}

bool wp_executor_submit(wp_executor *executor, wp_backlog *backlog, wp_work *work, wp_error *error) {
  // A private daemon that only plans never pays for a thread.
  if (!executor->started) {
    int status = uv_thread_create(&executor->thread, run_thread, executor);
    if (status) return wp_fail(error, WP_OVERLOADED, "cannot start a thread: %s", uv_strerror(status));
    executor->started = true;
  }
  uv_mutex_lock(&executor->lock);
  if (TAILQ_EMPTY(&backlog->queue)) TAILQ_INSERT_TAIL(&executor->turns, backlog, in_turn);
  TAILQ_INSERT_TAIL(&backlog->queue, work, in_queue);
  work->queued = true;
  uv_mutex_unlock(&executor->lock);
  uv_cond_signal(&executor->wake_thread);
  return true;
}

bool wp_executor_withdraw(wp_executor *executor, wp_backlog *backlog, wp_work *work) {
  uv_mutex_lock(&executor->lock);
  bool queued = work->queued;
  if (queued) TAILQ_REMOVE(&backlog->queue, work, in_queue);
  if (queued && !backlog->served && TAILQ_EMPTY(&backlog->queue))
    TAILQ_REMOVE(&executor->turns, backlog, in_turn);
  uv_mutex_unlock(&executor->lock);
  return queued;
}

void wp_executor_close(wp_executor *executor) {
  uv_mutex_lock(&executor->lock);
  executor->stopping = true;
  uv_mutex_unlock(&executor->lock);
  uv_cond_signal(&executor->wake_thread);
  if (executor->started) uv_thread_join(&executor->thread);
  deliver_ended(&executor->wake_loop);
  uv_close((uv_handle_t *)&executor->wake_loop, NULL);
  uv_cond_destroy(&executor->wake_thread);
  uv_mutex_destroy(&executor->lock);
}
