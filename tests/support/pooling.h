// Runs pooling jobs in-process and holds their outputs against the reference.
#pragma once

#include "tests/support/planning.h"
#include "tests/support/reference.h"
#include "tests/support/tensors.h"

typedef struct {
  wp_job job;
  reference_pool pool;
  test_tensor input, values, indices;
  char conditions[128];  // of the input and the last run, for failure messages
  const char *fill;
  run_mode mode;  // a checked run also asserts that an exact profile equals its own
} pool_case;

// With an input of zeros. Tensors start `lead` elements off alignment.
pool_case pool_case_create(const wp_job *job, int lead);
void pool_case_destroy(pool_case *test);

// Poisons the outputs, then plans and runs the job. Returns the number of slices.
int64_t pool_case_run(pool_case *test, wp_isa isa, wp_slice slice);

// Outputs must equal the reference's, in the sign of a zero too; any NaN matches any other.
void pool_case_expect(const pool_case *test, int64_t element, reference_result expected);
void pool_case_verify(const pool_case *test, int64_t first, int64_t count);

// Runs the job with every strategy that can take it, fused on every instruction set of this host, and
// executed and checked on one each. The seed picks those, the data, and each run's threads and slice length.
void assert_pools_correctly(const wp_job *job, const char *fill, uint64_t seed);

// The same, with only the strategy that the job names or gets.
void assert_plan_pools_correctly(const wp_job *job, const char *fill, uint64_t seed);
