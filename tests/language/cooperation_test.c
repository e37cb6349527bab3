// Coordinates, shuffles, votes, reductions, atomics and fences.
#include <math.h>
#include <stdio.h>

#include "tests/language/evaluating.h"

enum { WARP = 32 };

START_TEST(shuffles_move_every_type) {
  static const char *const shuffles[][2] = {{"asc_shfl(x, i * 5, 8)", "Simt::WarpShflSync(x, i * 5, 8)"},
                                            {"asc_shfl_up(x, 3)", "Simt::WarpShflUpSync(x, 3)"},
                                            {"asc_shfl_down(x, 3, 16)", "Simt::WarpShflDownSync(x, 3, 16)"},
                                            {"asc_shfl_xor(x, 9, 8)", "Simt::WarpShflXorSync(x, 9, 8)"}};
  evaluation *work = start_evaluation(&number_types[_i]);
  for (int i = 0; i < 8; i++) add_expression(work, "%s", shuffles[i / 2][i % 2]);
  evaluate(work);
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    const int sources[] = {lane / 8 * 8 + lane * 5 % 8, lane % WARP < 3 ? lane : lane - 3,
                           lane % 16 < 13 ? lane + 3 : lane, lane & 8 ? lane ^ 9 : lane};
    for (int i = 0; i < 8; i++) assert_result(work, i, lane, work->type, operand(work, 0, sources[i / 2]));
  }
}

START_TEST(votes_count_only_active_lanes) {
  ASSERT_WRITES(
      "using namespace AscendC;\n"
      "__global__ void k(int64_t *y) {\n"
      "  const int32_t lane = laneid();\n"
      "  if (lane % 4 == 0) return;\n"
      "  const int64_t got[] = {asc_activemask(), asc_ballot(lane & 2), asc_all(lane % 4), asc_all(lane > "
      "1),\n"
      "      asc_any(lane == 4), asc_any(lane & 16), Simt::WarpActiveMask(), Simt::WarpBallotSync(lane < "
      "3),\n"
      "      Simt::WarpAllSync(lane), Simt::WarpAnySync(0), lanemask_eq(), lanemask_lt(), lanemask_le(),\n"
      "      lanemask_gt(), lanemask_ge(), asc_shfl(make_half2(1, lane), 7).y};\n"
      "  if (threadIdx.x == 1 && threadIdx.y == 1 && threadIdx.z == 3) {\n"
      "    for (int i = 0; i < 16; i++) y[i] = got[i];\n"
      "  }\n"
      "}\n",
      ((test_launch){.block = {5, 3, 4}}), 0x0eeeeeee, 0x0ccccccc, 1, 0, 0, 1, 0x0eeeeeee, 6, 1, 0, 1 << 19,
      0x7ffff, 0xfffff, 0xfff00000, 0xfff80000, 7);
}

START_TEST(reductions_give_every_lane_the_result) {
  static const int types[] = {INT32, UINT32, FLOAT, HALF};
  static const char *const names[] = {"asc_reduce_add",          "asc_reduce_min",
                                      "asc_reduce_max",          "Simt::WarpReduceAddSync",
                                      "Simt::WarpReduceMinSync", "Simt::WarpReduceMaxSync"};
  const number_type *type = &number_types[types[_i]];
  evaluation *work = start_evaluation(type);
  for (int i = 0; i < 6; i++) add_expression(work, "%s(T(int(i * i %% 61) - 30))", names[i]);
  evaluate(work);
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    long double wanted[] = {0, INFINITY, -INFINITY};
    for (int i = lane / WARP * WARP; i < (lane / WARP + 1) * WARP; i++) {
      const long double value = type->is_signed ? i * i % 61 - 30 : (long double)(uint32_t)(i * i % 61 - 30);
      wanted[0] = fmodl(wanted[0] + value, 0x1p32L);
      wanted[1] = fminl(wanted[1], value);
      wanted[2] = fmaxl(wanted[2], value);
    }
    for (int i = 0; i < 6; i++) assert_result(work, i, lane, type, wanted[i % 3]);
  }
}

typedef struct {
  const char *name, *older_name, *operands;
  unsigned types;  // a bit for each
  int64_t wanted;  // from 12, after 64 threads
} atomic_case;

enum {
  UNSIGNED_TYPES = 1 << UINT32 | 1 << UINT64,
  INTEGER_TYPES = UNSIGNED_TYPES | 1 << INT32 | 1 << INT64,
  WIDE_TYPES = INTEGER_TYPES | 1 << FLOAT,
  ALL_TYPES = (1 << TYPE_COUNT) - 1
};

static const atomic_case atomics[] = {
    {"add", "Add", "T(i % 4)", ALL_TYPES, 108},
    {"max", "Max", "T(i)", ALL_TYPES, 63},
    {"min", "Min", "T(i + 5)", ALL_TYPES, 5},
    {"min", "Min", "T(5 - int(i))", ALL_TYPES & ~UNSIGNED_TYPES, -58},
    {"max", "Max", "T(-1)", 1 << UINT32, UINT32_MAX},
    {"sub", "Sub", "T(i < 5)", WIDE_TYPES, 7},
    {"exch", "Exch", "T(9)", WIDE_TYPES, 9},
    {"cas", "Cas", "T(12), T(40)", WIDE_TYPES, 40},
    {"cas", "Cas", "T(11), T(40)", WIDE_TYPES, 12},
    {"and", "And", "T(~(i & 4))", INTEGER_TYPES, 8},
    {"or", "Or", "T(i & 33)", INTEGER_TYPES, 45},
    {"xor", "Xor", "T(i < 3 ? 5 : 0)", INTEGER_TYPES, 9},
    {"inc", "Inc", "T(19)", UNSIGNED_TYPES, 16},
    {"dec", "Dec", "T(19)", UNSIGNED_TYPES, 8},
};

// Each runs under its name in global memory, and under its older name in the UB where the type allows.
START_TEST(atomics_of_every_type) {
  char source[16384];
  FILE *out = fmemopen(source, sizeof source, "w");
  fprintf(out,
          "using T = %s;\n__global__ void k(int64_t *y, T *global) {\n"
          "  __ubuf__ T in_ub[32]; T *other = sizeof(T) == 8 ? global + 32 : in_ub;\n"
          "  const uint32_t i = threadIdx.x;\n"
          "  if (i < 32) global[i] = other[i] = 12;\n  asc_syncthreads();\n",
          number_types[_i].name);
  int64_t wanted[2 * WP_COUNT(atomics)];
  size_t count = 0;
  for (const atomic_case *each = atomics; each < atomics + WP_COUNT(atomics); each++) {
    if (!(each->types >> _i & 1)) continue;
    fprintf(out, "  asc_atomic_%s(global + %zu, %s); AscendC::Simt::Atomic%s(other + %zu, %s);\n", each->name,
            count / 2, each->operands, each->older_name, count / 2, each->operands);
    wanted[count++] = each->wanted;
    wanted[count++] = each->wanted;
  }
  fprintf(out, "  asc_syncthreads();\n  if (i < %zu) y[i] = (i %% 2 ? other : global)[i / 2];\n}\n", count);
  fclose(out);
  int64_t cells[64] = {0};
  assert_writes(source, (test_launch){.block = {64}, .arguments[1] = INOUT(cells)}, wanted, count);
}

START_TEST(atomics_return_the_old_value_and_take_pairs) {
  ASSERT_WRITES(
      "__global__ void k(int64_t *y) {\n"
      "  __ubuf__ half2 h; __ubuf__ bfloat16x2_t b; __ubuf__ float f;\n"
      "  h = {1, 2}; b = {3, 4}; f = 5; y[5] = 1l << 40;\n"
      "  y[0] = asc_atomic_add(&h, make_half2(10, 20)).y; y[1] = asc_atomic_min(&h, make_half2(7, 70)).x;\n"
      "  asc_atomic_max(&b, make_bfloat162(9, 1));\n"
      "  y[2] = h.x * 100.0f + h.y; y[3] = b.x * 10 + b.y;\n"
      "  y[4] = asc_atomic_cas(&f, 5, 6) * 10 + f; y[6] = asc_atomic_add(y + 5, 1);\n"
      "}\n",
      ONE_THREAD, 2, 11, 722, 94, 56, (1L << 40) + 1, 1L << 40);
}

START_TEST(a_fence_and_a_ticket_let_the_last_block_read_every_sum) {
  uint32_t cells[9] = {0};
  ASSERT_WRITES(
      "__global__ void k(int64_t *y, uint32_t *cells) {\n"
      "  asc_stcg(cells + blockIdx.x, blockIdx.x + 1);\n"
      "  asc_threadfence_block();\n"
      "  asc_threadfence();\n"
      "  if (asc_atomic_inc(cells + 8, 100) != gridDim.x - 1) return;\n"
      "  AscendC::Simt::ThreadFence();\n"
      "  int64_t sum = 0;\n"
      "  for (uint32_t i = 0; i < gridDim.x; i++) sum += i % 2 ? asc_ldcg(cells + i) : asc_ldca(cells + i);\n"
      "  asc_stwt(y, sum);\n"
      "}\n",
      ((test_launch){.grid = {8}, .arguments[1] = INOUT(cells)}), 36);
}

START_TEST(coordinates_have_two_sets_of_names) {
  ASSERT_WRITES(
      "using namespace AscendC::Simt;\n"
      "__global__ void k(int64_t *y) {\n"
      "  const dim3 block = blockIdx, thread = threadIdx;\n"
      "  if (block.x != 1 || block.y != 2 || block.z != 3 || thread.x != 4 || thread.y != 5 || !thread.z) "
      "return;\n"
      "  y[0] = GetThreadIdx() + 10 * GetThreadIdx<1>() + 100 * GetThreadIdx<2>();\n"
      "  y[1] = GetThreadNum() + 10 * GetThreadNum<1>() + 100 * blockDim.z;\n"
      "  y[2] = GetBlockIdx(); y[3] = GetBlockNum() + 10 * gridDim.y + 100 * gridDim.z; y[4] = warpSize;\n"
      "}\n",
      ((test_launch){.grid = {2, 3, 4}, .block = {5, 6, 2}}), 154, 265, 1, 432, 32);
}

START_TEST(barriers_on_two_sides_of_a_branch_stay_apart) {
  assert_faults(
      "__global__ void k(int64_t *y) {\n"
      "  if (threadIdx.x < 32) { __syncthreads(); y[0] = 1; } else { __syncthreads(); y[1] = 2; }\n"
      "}\n",
      (test_launch){.block = {64}}, "barrier_divergence", 2);
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, shuffles_move_every_type, 0, TYPE_COUNT);
  tcase_add_test(tests, votes_count_only_active_lanes);
  tcase_add_loop_test(tests, reductions_give_every_lane_the_result, 0, 4);
  tcase_add_loop_test(tests, atomics_of_every_type, 0, TYPE_COUNT);
  tcase_add_test(tests, atomics_return_the_old_value_and_take_pairs);
  tcase_add_test(tests, a_fence_and_a_ticket_let_the_last_block_read_every_sum);
  tcase_add_test(tests, coordinates_have_two_sets_of_names);
  tcase_add_test(tests, barriers_on_two_sides_of_a_branch_stay_apart);
}
