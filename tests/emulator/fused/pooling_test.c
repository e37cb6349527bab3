// Fused pooling of jobs that are too large to execute in a test, against a sample of the reference.
#include "tests/support/pooling.h"
#include "tests/support/random.h"
#include "tests/support/random_jobs.h"
#include "tests/support/suite.h"

static const wp_job jobs[] = {
    {"outputs that pass the caches by", .shape = LIST(1, 3, 30, 201, 203), .dtype = "float16",
     .index_dtype = "int64", .kernel_size = LIST(3), .stride = LIST(1), .padding = LIST(1)},
    {"the same, in one sweep", .shape = LIST(1, 9, 301, 4001), .kernel_size = LIST(1, 2, 2)},
    {"the same, channels last", .shape = LIST(1, 9, 45, 47, 300), .dtype = "bfloat16", .data_format = "NDHWC",
     .kernel_size = LIST(3), .stride = LIST(1), .padding = LIST(1)},
    {"more channels than a sheet holds", .shape = LIST(1, 3, 3, 3, 30001), .data_format = "NDHWC",
     .kernel_size = LIST(2), .stride = LIST(1)},
    {"long windows of many channels", .shape = LIST(1, 5, 30, 131, 300), .dtype = "float16",
     .data_format = "NDHWC", .kernel_size = LIST(5, 30, 130), .stride = LIST(1)},
    {"16-bit places that need fields in a deep block", .shape = LIST(1, 20, 70, 71, 6), .dtype = "float16",
     .data_format = "NDHWC", .kernel_size = LIST(3), .stride = LIST(1), .padding = LIST(1)},
    {"16-bit places that need fields in any block", .shape = LIST(1, 3, 260, 261, 4), .dtype = "bfloat16",
     .data_format = "NDHWC", .kernel_size = LIST(2)},
    {"16-bit channels that slide", .shape = LIST(2, 12, 20, 20, 34), .dtype = "float16",
     .index_dtype = "int64", .data_format = "NDHWC", .kernel_size = LIST(7, 13, 13), .stride = LIST(1),
     .padding = LIST(3, 6, 6)},
    {"fields of places in long rows", .shape = LIST(1, 2, 5, 5, 40001), .dtype = "float16",
     .index_dtype = "int64", .kernel_size = LIST(3), .stride = LIST(2), .padding = LIST(1)},
    {"a window too large for 16-bit places", .shape = LIST(1, 1, 42, 43, 44), .dtype = "bfloat16",
     .kernel_size = LIST(41), .stride = LIST(1)},
    {"a deep ring", .shape = LIST(1, 1, 90, 30, 40), .kernel_size = LIST(9, 3, 3), .stride = LIST(2, 1, 1),
     .padding = LIST(4, 1, 1), .dilation = LIST(3, 1, 2)},
    {"too many edges for the table of picks", .shape = LIST(1, 2, 1, 9, 400), .kernel_size = LIST(1, 1, 127),
     .stride = LIST(1), .padding = LIST(0, 0, 63)},
};

START_TEST(a_large_job_equals_the_reference) {
  enum { SAMPLES = 3000 };
  uint64_t random = _i;
  pool_case test = pool_case_create(&jobs[_i], 1);
  const int64_t outputs = wp_shape_elements(&test.pool.out_shape);
  for (int nans = 0; nans <= 1; nans++) {
    test.fill = nans ? "nan_mix" : "random";
    tensor_fill(&test.input, fill_named(test.fill, _i), one_long_slice);
    for (wp_isa isa = 0; isa < WP_ISA_COUNT; isa++) {
      const wp_slice slice = random_slice(&random);
      if (!wp_isa_available(isa)) continue;
      pool_case_run(&test, isa, slice);
      const int64_t count = wp_min(outputs, SAMPLES);
      pool_case_verify(&test, outputs - count, count);
      for (int64_t element = 0; element < outputs - count; element += outputs / SAMPLES + 1)
        pool_case_verify(&test, element, 1);
    }
  }
  pool_case_destroy(&test);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_large_job_equals_the_reference, 0, WP_COUNT(jobs));
}
