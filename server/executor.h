// The thread that owns the OpenMP team. It serves backlogs in turn, one slice each, and a backlog's work in
// order.
#pragma once

#include <uv.h>

#include "server/work.h"

TAILQ_HEAD(wp_work_queue, wp_work);

// One connection's waiting work. It must outlive that work.
typedef struct wp_backlog {
  struct wp_work_queue queue;
  TAILQ_ENTRY(wp_backlog) in_turn;
  bool served;  // at this moment, so it is not among the turns
} wp_backlog;

typedef struct {
  void (*on_ended)(wp_work *work);  // called on the loop's thread
  uv_async_t wake_loop;
  uv_thread_t thread;
  bool started;

  uv_mutex_t lock;  // guards what follows, and every backlog
  uv_cond_t wake_thread;
  TAILQ_HEAD(, wp_backlog) turns;  // backlogs with work, but for the one being served
  struct wp_work_queue ended;
  bool stopping;
} wp_executor;

static inline void wp_backlog_init(wp_backlog *backlog) { TAILQ_INIT(&backlog->queue); }

// Returns 0 or a libuv error.
int wp_executor_init(wp_executor *executor, uv_loop_t *loop, void (*on_ended)(wp_work *work));

// The work comes back through on_ended, unless this fails.
bool wp_executor_submit(wp_executor *executor, wp_backlog *backlog, wp_work *work, wp_error *error);

// Takes back work that is not running and has not ended. It will not come through on_ended.
bool wp_executor_withdraw(wp_executor *executor, wp_backlog *backlog, wp_work *work);

// Waits for all work to end, so cancel it first. The loop must run once more afterwards.
void wp_executor_close(wp_executor *executor);
