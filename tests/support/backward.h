// Runs a max pool's backward in-process.
#pragma once

#include "tests/support/reference.h"
#include "tests/support/reports.h"
#include "tests/support/tensors.h"

typedef struct {
  wp_job job;
  wp_plan *plan;
  reference_pool pool;
  test_tensor grad, indices, result;
} backward_case;

// With valid indices, and small whole gradients that sum alike in any order. The job must be valid.
backward_case backward_case_create(const wp_job *job, uint64_t seed);
void backward_case_destroy(backward_case *test);

// Poisons the result first. False, with the error, if the run fails. A checked run also asserts that an exact
// profile equals its own.
bool backward_case_run(backward_case *test, run_mode mode, uint64_t *random, wp_error *error);

// Runs in every mode, and holds the result against `expected`, bit for bit.
void assert_backward_gives(backward_case *test, const void *expected, uint64_t *random);

// The same, against the reference.
void assert_backward_is_right(backward_case *test, uint64_t *random);

// One of max_pool2d_backward or max_pool3d_backward with that strategy, perhaps with a tile of its own. The
// planner may refuse it.
wp_job random_backward_job(const char *strategy, uint64_t *random);
