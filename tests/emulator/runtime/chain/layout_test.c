#include "emulator/api/chain.h"

#include "tests/support/random.h"
#include "tests/support/suite.h"

static wp_layout layout;
static wp_error error;

static int add_tensor(wp_role role, int64_t bytes) {
  layout.tensors[layout.tensor_count] = (wp_layout_tensor){role, .extent.bytes = bytes};
  return layout.tensor_count++;
}

static void add_job(int first, int second, int output) {
  layout.jobs[layout.job_count++] =
      (wp_layout_job){{2, 3, {first, second, output}}, .workspace_bytes = 512, .tiling_bytes = 13};
}

static bool uses(int job, int tensor) {
  const int *tensors = layout.jobs[job].operands.tensors;
  return tensors[0] == tensor || tensors[1] == tensor || tensors[2] == tensor;
}

// Plays the chain: a write spoils whatever it overlaps, and no job may use a spoilt tensor.
static bool survives(int tensor) {
  wp_extent own = layout.tensors[tensor].extent;
  bool spoilt = false;
  for (int job = 0; job < layout.job_count; job++) {
    int output = layout.jobs[job].operands.tensors[2];
    wp_extent other = layout.tensors[output].extent;
    spoilt |= output > tensor && own.address < other.address + (uint64_t)other.bytes &&
              other.address < own.address + (uint64_t)own.bytes;
    if (spoilt && (uses(job, tensor) || layout.tensors[tensor].role != WP_INTERMEDIATE)) return false;
  }
  return true;
}

START_TEST(live_tensors_never_overlap_and_dead_ones_are_reused) {
  enum { MOST_BYTES = 4096, REACH = 4 };
  for (uint64_t seed = 0; seed < 300; seed++) {
    uint64_t state = seed;
    layout = (wp_layout){0};
    add_tensor(WP_GIVEN, 100);
    for (int job = 0; job < WP_MAX_CHAIN_JOBS; job++) {
      int first = (int)random_between(&state, wp_max(job - REACH + 1, 0), job);
      wp_role role = random_one_in(&state, 8) ? WP_RESULT : WP_INTERMEDIATE;
      add_job(first, job, add_tensor(role, random_between(&state, 0, MOST_BYTES)));
    }
    bool sound = wp_layout_place(&layout, &error);
    for (int i = 0; i < layout.tensor_count; i++) {
      wp_location location;
      wp_extent extent = layout.tensors[i].extent;
      sound = sound && survives(i) && extent.address % WP_TENSOR_ALIGNMENT == 0 &&
              wp_layout_resolve(&layout, extent, &location, &error) &&
              location.tensor == (layout.tensors[i].role == WP_INTERMEDIATE ? WP_NOWHERE : i);
    }
    ck_assert_msg(sound, "seed %lu", seed);
    ck_assert_int_le(layout.arena.bytes, (2L * REACH + 1) * MOST_BYTES);
  }
}

START_TEST(addresses_are_checked_with_their_real_size) {
  layout = (wp_layout){0};
  int weight = add_tensor(WP_GIVEN, 100);
  int variable = add_tensor(WP_RESIDENT, 200);
  int middle = add_tensor(WP_INTERMEDIATE, 256);
  add_job(weight, variable, middle);
  add_job(middle, middle, add_tensor(WP_RESULT, 40));
  ck_assert(wp_layout_place(&layout, &error));
  ck_assert_int_eq(layout.jobs[1].arguments.bytes, 48);
  const uint64_t weights = layout.regions[WP_WEIGHTS].address;
  const uint64_t features = WP_FEATURE_MAP_BASE;
  enum { REFUSED = -2 };
  const struct {
    wp_extent extent;
    int region;
  } cases[] = {
      {{WP_PLACEHOLDER_ADDRESS, 8}, WP_NOWHERE},
      {{0, 0}, WP_NOWHERE},
      {{64, 1}, REFUSED},
      {{features + 128, 128}, WP_FEATURE_MAP},
      {{features + 128, 129}, REFUSED},
      {{features, -1}, REFUSED},
      {{features + 1, INT64_MAX}, REFUSED},
      {{features - 1, 1}, REFUSED},
      {{features + 256, 40}, WP_FEATURE_MAP},
      {{features + 256, 41}, REFUSED},
      {{features + (uint64_t)layout.regions[WP_FEATURE_MAP].bytes, 0}, REFUSED},
      {layout.workspace, WP_FEATURE_MAP},
      {{layout.workspace.address, 513}, REFUSED},
      {layout.jobs[1].arguments, WP_FEATURE_MAP},
      {{weights, 100}, WP_WEIGHTS},
      {{weights, 101}, REFUSED},
      {{weights + 4, 4}, REFUSED},
      {{WP_VARIABLE_BASE, 200}, WP_VARIABLES},
      {{WP_VARIABLE_BASE + 4, 4}, REFUSED},
  };
  for (int i = 0; i < WP_COUNT(cases); i++) {
    wp_location location;
    bool resolved = wp_layout_resolve(&layout, cases[i].extent, &location, &error);
    ck_assert_msg((resolved ? location.region : REFUSED) == cases[i].region, "case %d", i);
  }
  layout.tensors[variable].extent.bytes = (int64_t)WP_VARIABLE_BASE + 1;
  ck_assert(!wp_layout_place(&layout, &error) && error.code == WP_TOO_LARGE);
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, live_tensors_never_overlap_and_dead_ones_are_reused);
  tcase_add_test(tests, addresses_are_checked_with_their_real_size);
}
