#include "emulator/device/simt/launch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "emulator/device/simt/flights.h"

// Enough to hide the cost of decoding, and few enough for a loop's vectors to stay in cache.
enum { BATCH_LANES = 2048 };

enum { BUFFERS_BELOW_TENSORS = WP_FIRST_TENSOR_PLACE << (WP_TENSOR_SHIFT - WP_BUFFER_SHIFT) };
_Static_assert(1 + WP_MAX_ARRAYS + WP_MAX_UB_ALLOCATIONS <= BUFFERS_BELOW_TENSORS,
               "buffers must not overlap");
_Static_assert(WP_FIRST_TENSOR_PLACE + WP_MAX_LAUNCH_TENSORS <= 1 << (64 - WP_TENSOR_SHIFT),
               "tensors must fit");

// A quarter of the way into its place, so that offsets a little below 0 still lead to it.
uint64_t wp_simt_tensor_pointer(int tensor) {
  return ((uint64_t)(WP_FIRST_TENSOR_PLACE + tensor) << WP_TENSOR_SHIFT) +
         (UINT64_C(1) << (WP_TENSOR_SHIFT - 2));
}

static int64_t volume_of(const int64_t extents[3]) {
  return wp_mul_sat(wp_mul_sat(extents[0], extents[1]), extents[2]);
}

static bool check_extents(const char *field, const int64_t extents[3], wp_error *error) {
  for (int axis = 0; axis < 3; axis++) {
    if (!wp_check_range(field, extents[axis], 1, INT32_MAX, WP_INVALID_ARGUMENT, error)) return false;
  }
  return true;
}

static bool check_shape(const wp_simt_launch *launch, wp_error *error) {
  const wp_simt_request *request = &launch->request;
  const wp_bytecode_header *header = request->code.header;
  if (!check_extents("grid", request->grid, error) || !check_extents("block", request->block, error))
    return false;
  int64_t blocks = volume_of(request->grid);
  if (volume_of(request->block) > header->most_threads) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "block has %ld threads; the kernel's launch bound is %u",
                   volume_of(request->block), header->most_threads);
  }
  if (header->is_mixed && (blocks != request->grid[0] || blocks > WP_MAX_BLOCKS)) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "grid is %s; a kernel in the mixed form takes one number, up to %d",
                   wp_format_list(request->grid, 3).text, WP_MAX_BLOCKS);
  }
  if (launch->syncs_all && blocks > request->device.cores) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "grid is %ld; the kernel calls SyncAll, which needs a core for each block, and cores is %ld", blocks,
        request->device.cores);
  }
  return true;
}

// A thread that reads memory in this way may be waiting for another to change it.
static bool is_poll(const wp_instruction *instruction) {
  return (instruction->opcode == WP_OP_LOAD && instruction->mode == WP_LOAD_VOLATILE) ||
         (instruction->opcode == WP_OP_ATOMIC && instruction->result != WP_NO_REGISTER);
}

int wp_chip_instructions(const wp_instruction *instruction) {
  switch (instruction->opcode) {
    case WP_OP_TRUNCATE:
    case WP_OP_ARGUMENT:
    case WP_OP_ADD_OVERFLOWS:
    case WP_OP_SUB_OVERFLOWS:
    case WP_OP_MUL_OVERFLOWS:
    case WP_OP_TRAP_IF:
    case WP_OP_JUMP: return 0;
    default: break;
  }
  const bool is_arithmetic = instruction->opcode <= WP_OP_SELECT;
  return is_arithmetic && instruction->type == WP_TYPE_LONG ? 2 : 1;
}

static void survey_program(wp_simt_launch *launch) {
  const wp_bytecode *code = &launch->request.code;
  bool waits = false;
  int64_t last_polling_block = -1;
  for (uint32_t number = 0; number < code->header->block_count; number++) {
    const wp_basic_block *block = &code->blocks[number];
    for (uint32_t at = wp_block_start(code, number); at < block->end; at++) {
      wp_opcode opcode = code->instructions[at].opcode;
      launch->block_costs[number] += (uint32_t)wp_chip_instructions(&code->instructions[at]);
      if (is_poll(&code->instructions[at])) last_polling_block = number;
      waits |= opcode == WP_OP_BARRIER || opcode == WP_OP_JOIN;
      launch->syncs_all |= opcode == WP_OP_SYNC_ALL;
      launch->fences |= opcode == WP_OP_FENCE && wp_has_shadows(launch);
    }
    int moves = 0;
    for (int i = 0; i < wp_edge_count(code->instructions[block->end - 1].opcode); i++) {
      moves += block->edges[i].move_count;
      launch->ends_polling_loop[number] |= block->edges[i].target <= last_polling_block;
    }
    launch->polls |= launch->ends_polling_loop[number];
    launch->most_moves = (int)wp_max(launch->most_moves, moves);
  }
  launch->strands = waits || launch->polls ? WP_MAX_STRANDS : 1;
}

// Gives the arrays of one space their offsets from `start` on, in `buffers` unless that is NULL. Returns
// their end.
static int64_t place_arrays(const wp_simt_launch *launch, wp_space_kind space, int64_t start,
                            wp_simt_buffer *buffers) {
  static const wp_residence residences[WP_SPACE_COUNT] = {[WP_SPACE_UB] = WP_IN_UB,
                                                          [WP_SPACE_DYNAMIC_UB] = WP_IN_UB,
                                                          [WP_SPACE_SCALAR_STACK] = WP_IN_SCALAR_STACK,
                                                          [WP_SPACE_PRIVATE] = WP_IN_PRIVATE,
                                                          [WP_SPACE_CONSTANT] = WP_IN_GLOBAL};
  const wp_bytecode *code = &launch->request.code;
  for (uint32_t i = 0; i < code->header->array_count; i++) {
    const wp_bytecode_array *array = &code->arrays[i];
    if (array->space != space) continue;
    int64_t bytes = space == WP_SPACE_DYNAMIC_UB ? launch->request.dynamic_ub_bytes : array->bytes;
    start =
        wp_round_up(start, space == WP_SPACE_UB ? wp_max(array->alignment, 1 << launch->ub_log2_grain) : 8);
    if (buffers) {
      buffers[i] = (wp_simt_buffer){wp_bytecode_text(code, array->name),
                                    residences[space],
                                    .is_writable = space != WP_SPACE_CONSTANT,
                                    .starts_unwritten = residences[space] == WP_IN_UB,
                                    .bytes = bytes,
                                    .element_bytes = array->element_bytes,
                                    .offset = start};
    }
    start += bytes;
  }
  return start;
}

static int64_t dynamic_start(const wp_simt_launch *launch) {
  return wp_round_up(place_arrays(launch, WP_SPACE_UB, 0, NULL), WP_BLOCK_BYTES);
}

static bool lay_out_memory(wp_simt_launch *launch, wp_error *error) {
  const wp_simt_request *request = &launch->request;
  const wp_bytecode *code = &request->code;
  uint32_t grain = code->header->allocated_grain;
  for (uint32_t i = 0; i < code->header->array_count; i++) {
    const wp_bytecode_array *array = &code->arrays[i];
    const bool is_in_ub = array->space == WP_SPACE_UB || array->space == WP_SPACE_DYNAMIC_UB;
    if (is_in_ub && array->use.grain < grain) grain = array->use.grain;
  }
  launch->ub_log2_grain = __builtin_ctz(grain);
  int64_t most = wp_min(WP_MAX_SIMT_UB_BYTES, request->device.ub_bytes);
  int64_t dynamic = request->dynamic_ub_bytes;
  if (dynamic < 0 || dynamic > most - dynamic_start(launch)) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "dynamic_ub_bytes is %ld and the kernel's static UB takes %ld; together they may take 0 to %ld",
        dynamic, dynamic_start(launch), most);
  }
  launch->allocation_start = wp_round_up(dynamic_start(launch) + dynamic, WP_BLOCK_BYTES);
  launch->ub_bytes = wp_max(wp_min(launch->allocation_start + code->header->allocated_bytes, most),
                            launch->allocation_start);
  launch->block_bytes = wp_round_up(place_arrays(launch, WP_SPACE_SCALAR_STACK, launch->ub_bytes, NULL), 64);
  launch->private_bytes = wp_round_up(place_arrays(launch, WP_SPACE_PRIVATE, 0, NULL), 8);
  return true;
}

// A SyncAll may stand at another place in each block, so such blocks are not batched.
static bool cut_into_batches(wp_simt_launch *launch, int threads, wp_error *error) {
  const wp_bytecode_header *header = launch->request.code.header;
  int64_t block_threads = header->is_mixed ? header->most_threads : volume_of(launch->request.block);
  if (launch->request.launch_bound) block_threads = launch->request.launch_bound;
  launch->blocks = volume_of(launch->request.grid);
  launch->stripe_lanes = (int)wp_max(wp_round_up(block_threads, WP_WARP_LANES), WP_WARP_LANES);
  int64_t most = launch->syncs_all ? 1 : wp_max(BATCH_LANES / launch->stripe_lanes, 1);
  launch->batch_blocks = (int)wp_clamp(launch->blocks / threads, 1, most);
  launch->batch_lanes = launch->batch_blocks * launch->stripe_lanes;
  int64_t lanes = wp_mul_sat(launch->blocks, launch->stripe_lanes);
  if (lanes > WP_MAX_LAUNCH_THREADS) {
    return wp_fail(error, WP_TOO_LARGE,
                   "the launch has %ld blocks of %d lanes; the limit is %ld lanes in all", launch->blocks,
                   launch->stripe_lanes, WP_MAX_LAUNCH_THREADS);
  }
  launch->thread_shift = __builtin_clzll((uint64_t)lanes);
  return true;
}

static void choose_loops(wp_simt_launch *launch) {
  static const struct {
    const wp_value_loops *values;
    const wp_memory_loops *memory;
    const wp_counting_loops *counting;
  } builds[WP_ISA_COUNT] = {
      [WP_ISA_PORTABLE] = {&wp_value_loops_portable, &wp_memory_loops_portable, &wp_counting_loops_portable},
#ifdef __x86_64__
      [WP_ISA_AVX2] = {&wp_value_loops_avx2, &wp_memory_loops_avx2, &wp_counting_loops_avx2},
      [WP_ISA_AVX512] = {&wp_value_loops_avx512, &wp_memory_loops_avx512, &wp_counting_loops_avx512},
#endif
  };
  launch->value_loops = builds[launch->request.isa].values;
  launch->memory_loops = builds[launch->request.isa].memory;
  launch->counting_loops = builds[launch->request.isa].counting;
}

bool wp_simt_launch_plan(wp_simt_launch *launch, const wp_simt_request *request, int threads,
                         wp_error *error) {
  *launch =
      (wp_simt_launch){.request = *request, .first_allocation = 1 + (int)request->code.header->array_count};
  launch->first_tensor = launch->first_allocation + WP_MAX_UB_ALLOCATIONS;
  launch->buffer_count = launch->first_tensor + request->tensor_count;
  choose_loops(launch);
  survey_program(launch);
  return check_shape(launch, error) && lay_out_memory(launch, error) &&
         cut_into_batches(launch, threads, error);
}

static wp_bytecode_use use_of(const wp_simt_launch *launch, const wp_simt_tensor *tensor) {
  return launch->request.code.parameters[tensor->parameter].use;
}

static int64_t shadow_cells(const wp_simt_launch *launch, const wp_simt_tensor *tensor) {
  if (!wp_has_shadows(launch) || tensor->use == WP_USE_READ) return 0;
  return wp_ceil_div(tensor->bytes, use_of(launch, tensor).grain);
}

static int64_t shadow_bytes(const wp_simt_launch *launch, const wp_simt_tensor *tensor) {
  const int64_t cells = shadow_cells(launch, tensor);
  // Beside the writers lie `last` and `others`, or else `warp_writers`.
  const int64_t beside = use_of(launch, tensor).is_read ? 2 * cells : wp_ceil_div(cells, WP_WARP_LANES);
  return (cells + beside) * (int64_t)sizeof(uint64_t);
}

static int64_t publication_bytes(const wp_simt_launch *launch) {
  if (!launch->fences) return 0;
  return launch->blocks * (launch->stripe_lanes + 1) * (int64_t)sizeof(wp_publication);
}

static int64_t constant_bytes(const wp_simt_launch *launch) {
  return place_arrays(launch, WP_SPACE_CONSTANT, 0, NULL) + WP_TENSOR_PADDING;
}

int64_t wp_simt_launch_bytes(const wp_simt_launch *launch) {
  int64_t bytes = launch->buffer_count * (int64_t)sizeof(wp_simt_buffer) + publication_bytes(launch) +
                  constant_bytes(launch) + launch->request.code.header->instruction_count;
  for (int i = 0; i < launch->request.tensor_count; i++)
    bytes = wp_add_sat(bytes, shadow_bytes(launch, &launch->request.tensors[i]));
  return bytes;
}

// Zeros that take no time until they are touched, and then few page faults.
static void *map_zeros(int64_t bytes) {
  void *zeros = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (zeros == MAP_FAILED) return NULL;
  madvise(zeros, (size_t)bytes, MADV_HUGEPAGE);
  return zeros;
}

static bool bind_tensor(const wp_simt_launch *launch, const wp_simt_tensor *tensor, wp_simt_buffer *buffer) {
  *buffer = (wp_simt_buffer){tensor->name,
                             WP_IN_GLOBAL,
                             .is_writable = tensor->use != WP_USE_READ,
                             .starts_unwritten = tensor->use == WP_USE_OUT,
                             .is_blank = launch->request.is_blank && !tensor->data,
                             .is_tiling = tensor->is_tiling,
                             .bytes = tensor->bytes,
                             .element_bytes = tensor->element_bytes,
                             .data = tensor->data};
  const int64_t cells = shadow_cells(launch, tensor);
  if (cells == 0) return true;
  uint64_t *stamps = map_zeros(shadow_bytes(launch, tensor));
  if (!stamps) return false;
  const wp_bytecode_use use = use_of(launch, tensor);
  const int log2_grain = __builtin_ctz(use.grain);
  buffer->shadow = use.is_read
                       ? (wp_shadow){stamps, stamps + cells, stamps + 2 * cells, log2_grain}
                       : (wp_shadow){stamps, NULL, NULL, log2_grain, (_Atomic uint64_t *)(stamps + cells)};
  return true;
}

// They are copied, since wide loads overrun them.
static bool bind_constants(wp_simt_launch *launch) {
  const wp_bytecode *code = &launch->request.code;
  launch->constants = calloc((size_t)constant_bytes(launch), 1);
  if (!launch->constants) return false;
  place_arrays(launch, WP_SPACE_CONSTANT, 0, launch->buffers + 1);
  for (uint32_t i = 0; i < code->header->array_count; i++) {
    const wp_bytecode_array *array = &code->arrays[i];
    wp_simt_buffer *buffer = &launch->buffers[i + 1];
    if (array->space == WP_SPACE_CONSTANT)
      buffer->data =
          memcpy(launch->constants + buffer->offset, code->strings + array->contents, array->bytes);
  }
  return true;
}

static bool find_load_depths(wp_simt_launch *launch) {
  launch->load_depths = malloc(launch->request.code.header->instruction_count);
  if (launch->load_depths) wp_find_load_depths(&launch->request.code, launch->load_depths);
  return launch->load_depths != NULL;
}

bool wp_simt_launch_equip(wp_simt_launch *launch) {
  wp_simt_buffer *buffers = launch->buffers = calloc((size_t)launch->buffer_count, sizeof *buffers);
  if (!buffers || !bind_constants(launch)) return false;
  if (launch->request.checked && !find_load_depths(launch)) return false;
  place_arrays(launch, WP_SPACE_UB, 0, buffers + 1);
  place_arrays(launch, WP_SPACE_DYNAMIC_UB, dynamic_start(launch), buffers + 1);
  place_arrays(launch, WP_SPACE_SCALAR_STACK, launch->ub_bytes, buffers + 1);
  place_arrays(launch, WP_SPACE_PRIVATE, 0, buffers + 1);
  for (int i = launch->first_allocation; i < launch->first_tensor; i++)
    buffers[i] =
        (wp_simt_buffer){"allocated UB", WP_IN_ALLOCATED_UB, .is_writable = true, .starts_unwritten = true};
  for (int i = 0; i < launch->request.tensor_count; i++) {
    if (!bind_tensor(launch, &launch->request.tensors[i], &buffers[launch->first_tensor + i])) return false;
  }
  if (publication_bytes(launch) == 0) return true;
  launch->block_publications = map_zeros(publication_bytes(launch));
  if (launch->block_publications) launch->thread_publications = launch->block_publications + launch->blocks;
  return launch->block_publications != NULL;
}

void wp_simt_launch_drop_shadows(wp_simt_launch *launch) {
  for (int i = 0; launch->buffers && i < launch->request.tensor_count; i++) {
    wp_shadow *shadow = &launch->buffers[launch->first_tensor + i].shadow;
    if (shadow->writers) munmap(shadow->writers, (size_t)shadow_bytes(launch, &launch->request.tensors[i]));
    shadow->writers = NULL;
  }
  if (launch->block_publications) munmap(launch->block_publications, (size_t)publication_bytes(launch));
  launch->block_publications = NULL;
}

void wp_simt_launch_release(wp_simt_launch *launch) {
  wp_simt_launch_drop_shadows(launch);
  free(launch->buffers);
  free(launch->constants);
  free(launch->load_depths);
}
