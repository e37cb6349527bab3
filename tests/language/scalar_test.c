// The scalar code of the mixed form.
#include "tests/language/evaluating.h"

#define MIXED "#include \"kernel_operator.h\"\nusing namespace AscendC;\n"

START_TEST(a_simt_call_converts_its_arguments_and_copies_structs) {
  ASSERT_WRITES(
      MIXED
      "struct Line { int32_t slope; half start; int8_t steps[3]; };\n"
      "template <class T> __simt_vf__ LAUNCH_BOUND(4) inline void draw(T *y, Line line, half more, int64_t "
      "at) {\n"
      "  line.slope *= threadIdx.x + 2 * threadIdx.y;\n"
      "  y[at + threadIdx.x + 2 * threadIdx.y] = line.slope + line.start + more + line.steps[threadIdx.x];\n"
      "}\n"
      "__global__ __vector__ void k(GM_ADDR y) {\n"
      "  Line line = {10, 1, {0, 3, 0}};\n"
      "  if (GetBlockIdx() == 0) asc_vf_call<draw<int64_t>>(dim3(2, 2), (int64_t *)y, line, 100, 0);\n"
      "  else Simt::VF_CALL<draw<int64_t>>(Simt::Dim3{2}, (int64_t *)y, line, 200.0f, GetBlockNum() * 2);\n"
      "}\n",
      (test_launch){.grid = {2}}, 101, 114, 121, 134, 201, 214);
}

START_TEST(tensors_buffers_and_tiling_data) {
  const int64_t tiling[] = {3, 40};
  ASSERT_WRITES(
      MIXED
      "struct Shape { int64_t count, base; };\n"
      "ASCENDC_TPL_ARGS_DECL(K, anything(goes));\n"
      "__simt_vf__ void twice(__ubuf__ int32_t *cells) { cells[threadIdx.x] *= 2; }\n"
      "__aicore__ int64_t base_of(GM_ADDR tiling) { GET_TILING_DATA(shape, tiling); return shape.base; }\n"
      "extern \"C\" __global__ __aicore__ void k(GM_ADDR y, GM_ADDR tiling) {\n"
      "  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);\n"
      "  REGISTER_TILING_DEFAULT(Shape);\n"
      "  GET_TILING_DATA_PTR_WITH_STRUCT(Shape, shape, tiling);\n"
      "  TPipe pipe; TBuf<TPosition::VECCALC> space; pipe.InitBuffer(space, 12);\n"
      "  LocalTensor<int32_t> cells = space.Get<int32_t>();\n"
      "  for (int i = 0; i < shape->count; i++) cells.SetValue(i, base_of(tiling) + i);\n"
      "  DataSyncBarrier<MemDsbT::UB>();\n"
      "  asc_vf_call<twice>(dim3(shape->count), (__ubuf__ int32_t *)cells.GetPhyAddr());\n"
      "  LocalTensor<half> halves = LocalMemAllocator<Hardware::UB>().Alloc<half>(2);\n"
      "  halves(1) = 1;\n"
      "  GlobalTensor<int64_t> out; out.SetGlobalBuffer((__gm__ int64_t *)GetUserWorkspace(y), 6);\n"
      "  out.SetValue(0, cells.GetValue(0)); out(1) = cells[1](1); out[2].SetValue(0, cells.GetSize());\n"
      "  *out.GetPhyAddr(3) = halves.ReinterpretCast<uint16_t>().GetValue(1);\n"
      "  out(4) = TILING_KEY_IS(7) * 10 + TILING_KEY_IS(8); out(5) = out.GetValue(0) + out[4].GetSize();\n"
      "}\n",
      ((test_launch){.arguments[1] = IN(tiling), .tiling_key = 7}), 80, 84, 8, 0x3c00, 10, 82);
}

START_TEST(sync_all_orders_the_blocks) {
  int64_t cells[4] = {0};
  ASSERT_WRITES(
      MIXED
      "__simt_vf__ void put(int64_t *cells) { cells[blockIdx.x] = blockIdx.x + 1; }\n"
      "__simt_vf__ void get(int64_t *y, int64_t *cells) { y[blockIdx.x] = cells[3 - blockIdx.x]; }\n"
      "__global__ __aicore__ void k(int64_t *y, int64_t *cells) {\n"
      "  asc_vf_call<put>(1, cells); SyncAll(); asc_vf_call<get>(1, y, cells);\n"
      "}\n",
      ((test_launch){.grid = {4}, .arguments[1] = INOUT(cells)}), 4, 3, 2, 1);
}

START_TEST(a_list_of_tensors_is_a_count_and_pointers) {
  const int32_t first[] = {1, 2}, second[] = {30, 40};
  ASSERT_WRITES(MIXED
                "__global__ __aicore__ void k(int64_t *y, const int32_t *first, const int32_t *second) {\n"
                "  __ubuf__ uint64_t words[3];\n"
                "  words[0] = 2; words[1] = uint64_t(first); words[2] = uint64_t(second);\n"
                "  ListTensorDesc list(words);\n"
                "  for (uint32_t i = 0; i < list.GetSize(); i++) y[i] = list.GetDataPtr<int32_t>(i)[1];\n"
                "}\n",
                ((test_launch){.arguments = {{0}, IN(first), IN(second)}}), 2, 40);
}

START_TEST(queues_pass_copies_on_in_order) {
  int64_t x[16];
  for (int i = 0; i < 16; i++) x[i] = i;
  ASSERT_WRITES(MIXED
                "__global__ __aicore__ void k(int64_t *to, int64_t *from) {\n"
                "  GlobalTensor<int64_t> x, y; x.SetGlobalBuffer(from); y.SetGlobalBuffer(to);\n"
                "  InitGlobalMemory(y, 12, -1); InitOutput<int64_t>(y[12], 5);\n"
                "  TPipe pipe; TQue<QuePosition::VECIN, 2> queue; GetTPipePtr()->InitBuffer(queue, 2, 64);\n"
                "  for (int round = 0; round < 2; round++) {\n"
                "    for (int i = 0; i < 2; i++) {\n"
                "      LocalTensor<int64_t> tile = queue.AllocTensor<int64_t>();\n"
                "      if (round + i < 2) DataCopy(tile, x[8 * i + round], 4); else Duplicate(tile, 7, 4);\n"
                "      queue.EnQue(tile);\n"
                "    }\n"
                "    const event_t event = static_cast<event_t>(pipe.FetchEventID(HardEvent::MTE2_MTE3));\n"
                "    SetFlag<HardEvent::MTE2_MTE3>(event); WaitFlag<HardEvent::MTE2_MTE3>(event); "
                "PipeBarrier<PIPE_ALL>();\n"
                "    for (int i = 0; i < 2; i++) {\n"
                "      LocalTensor<int64_t> tile = queue.DeQue<int64_t>();\n"
                "      DataCopy(y[8 * round + 4 * i], tile, 7);\n"
                "      queue.FreeTensor(tile);\n"
                "    }\n"
                "  }\n"
                "}\n",
                (test_launch){.arguments[1] = IN(x)}, 0, 1, 2, 3, 8, 9, 10, 11, 1, 2, 3, 4, 7, 7, 7, 7, 0);
}

START_TEST(copies_of_rows_follow_their_gaps_and_padding) {
  int64_t x[16];
  for (int i = 0; i < 16; i++) x[i] = i;
  ASSERT_WRITES(MIXED
                "__global__ __aicore__ void k(int64_t *to, int64_t *from) {\n"
                "  GlobalTensor<int64_t> x, y; x.SetGlobalBuffer(from); y.SetGlobalBuffer(to);\n"
                "  InitGlobalMemory(y, 17, -1);\n"
                "  LocalTensor<int64_t> tile = LocalMemAllocator<>().Alloc<int64_t>(12);\n"
                "  DataCopyPad(tile, x[1], DataCopyExtParams{2, 16, 24, 1, 0}, {true, 1, 1, 99});\n"
                "  DataCopy(y, tile, DataCopyParams{2, 1, 1, 0});\n"
                "  DataCopyPad(y[8], tile, DataCopyExtParams{2, 24, 1, 8, 0});\n"
                "  DataCopyPad(tile, x[15], DataCopyParams{1, 8, 0, 0}, DataCopyPadParams{});\n"
                "  y(16) = tile(0);\n"
                "}\n",
                (test_launch){.arguments[1] = IN(x)}, 99, 1, 2, 99, 99, 6, 7, 99, 99, 1, 2, -1, 99, 6, 7, -1,
                15);
}

static const struct {
  const char *statement, *check;
} faults[] = {
    {"y(64) = 1;", "global_bounds"},
    {"tile.SetValue(4, 1);", "ub_bounds"},
    {"y(0) = tile(1);", "uninitialized_read"},
    {"DataCopy(tile, y, 8);", "ub_bounds"},
    {"InitGlobalMemory(y, 65, 0);", "global_bounds"},
    {"queue.AllocTensor<int64_t>();", "assertion"},
    {"queue.DeQue<int64_t>();", "assertion"},
    {"assert(likely(y(1) == 1), \"text %d\", 1);", "assertion"},
    {"asc_vf_call<few>(dim3(33 + y(1)), to);", "launch_bound"},
};

START_TEST(faults_in_the_headers_name_the_users_line) {
  char source[1024];
  snprintf(source, sizeof source,
           MIXED
           "__simt_vf__ LAUNCH_BOUND(32) void few(int64_t *y) { y[threadIdx.x] = 0; }\n"
           "__global__ __aicore__ void k(int64_t *to) {\n"
           "  GlobalTensor<int64_t> y; y.SetGlobalBuffer(to);\n"
           "  TPipe pipe; TQue<TPosition::VECIN, 1> queue; pipe.InitBuffer(queue, 1, 32);\n"
           "  LocalTensor<int64_t> tile = queue.AllocTensor<int64_t>();\n"
           "  %s\n"
           "  asc_vf_call<few>(dim3(32), to + 8);\n"
           "}\n",
           faults[_i].statement);
  assert_faults(source, ONE_THREAD, faults[_i].check, 8);
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_simt_call_converts_its_arguments_and_copies_structs);
  tcase_add_test(tests, tensors_buffers_and_tiling_data);
  tcase_add_test(tests, sync_all_orders_the_blocks);
  tcase_add_test(tests, a_list_of_tensors_is_a_count_and_pointers);
  tcase_add_test(tests, queues_pass_copies_on_in_order);
  tcase_add_test(tests, copies_of_rows_follow_their_gaps_and_padding);
  tcase_add_loop_test(tests, faults_in_the_headers_name_the_users_line, 0, WP_COUNT(faults));
}
