#include "emulator/model/simt_profile.h"

#include <stdlib.h>

#include "emulator/model/profile_report.h"

enum { MOST_LINES = 1000 };

static const wp_counter line_counters[] = {
    WP_WARP_INSTRUCTIONS, WP_WARP_ACTIVE_LANES, WP_DIVERGENT_INSTRUCTIONS, WP_WARP_ACCESSES,
    WP_WARP_SECTORS,      WP_WARP_UB_ACCESSES,  WP_WARP_BANK_CONFLICTS,    WP_SCALAR_INSTRUCTIONS};

typedef struct {
  wp_source_line place;
  wp_counters counters;
} line_row;

// Each sector and each conflict takes the chip about as long as an instruction.
static int64_t heat_of(const line_row *row) {
  const int64_t *of = row->counters.of;
  return of[WP_WARP_INSTRUCTIONS] + of[WP_WARP_SECTORS] + of[WP_WARP_BANK_CONFLICTS] +
         of[WP_SCALAR_INSTRUCTIONS];
}

static int hotter_first(const void *a, const void *b) {
  const line_row *x = a;
  const line_row *y = b;
  if (heat_of(x) != heat_of(y)) return heat_of(x) > heat_of(y) ? -1 : 1;
  return (x->place.line > y->place.line) - (x->place.line < y->place.line);
}

static void count_lines(const wp_bytecode *code, const wp_tally *tally, line_row *rows) {
  for (uint32_t block = 0; block < code->header->block_count; block++) {
    const wp_block_tally *runs = &tally->basic_blocks[block];
    for (uint32_t at = wp_block_start(code, block); at < code->blocks[block].end; at++) {
      const wp_instruction *instruction = &code->instructions[at];
      const wp_access_tally *accesses = &tally->instructions[at];
      const int64_t cost = wp_chip_instructions(instruction);
      rows[instruction->line].place = code->lines[instruction->line];
      int64_t *of = rows[instruction->line].counters.of;
      of[WP_WARP_INSTRUCTIONS] += cost * runs->warps;
      of[WP_WARP_ACTIVE_LANES] += cost * runs->lanes;
      of[WP_DIVERGENT_INSTRUCTIONS] += cost * runs->divergent_warps;
      of[WP_SCALAR_INSTRUCTIONS] += cost * runs->scalar_runs;
      of[WP_WARP_ACCESSES] += accesses->accesses;
      of[WP_WARP_SECTORS] += accesses->sectors;
      of[WP_WARP_UB_ACCESSES] += accesses->ub_accesses;
      of[WP_WARP_BANK_CONFLICTS] += accesses->bank_conflicts;
    }
  }
}

static void write_lines(const wp_bytecode *code, const wp_tally *tally, wp_writer *out) {
  const uint32_t count = code->header->line_count;
  line_row *rows = calloc(count, sizeof *rows);
  if (!rows) return;
  count_lines(code, tally, rows);
  qsort(rows, count, sizeof *rows, hotter_first);
  out->begin_list(out, "lines");
  for (const line_row *row = rows; row < rows + wp_min(count, MOST_LINES) && heat_of(row) > 0; row++) {
    out->begin_map(out, NULL);
    out->text(out, "file", wp_bytecode_text(code, row->place.file));
    out->integer(out, "line", row->place.line);
    for (int i = 0; i < WP_COUNT(line_counters); i++)
      out->integer(out, wp_counter_names[line_counters[i]], row->counters.of[line_counters[i]]);
    out->end(out);
  }
  out->end(out);
  free(rows);
}

wp_launch_facts wp_simt_facts(const wp_simt_findings *findings, int64_t input_bytes,
                              wp_ub_buffer buffers[WP_MAX_ARRAYS + 1]) {
  const wp_simt_launch *launch = findings->launch;
  const int64_t allocated = wp_max(findings->tally->most_ub_bytes - launch->allocation_start, 0);
  wp_launch_facts facts = {launch->request.device,
                           launch->blocks,
                           launch->request.code.header->is_mixed ? WP_LAUNCH_MIXED : WP_LAUNCH_PLAIN,
                           .barriers = findings->syncs,
                           .overlap = WP_ALL_AT_ONCE,
                           .input_bytes = input_bytes,
                           .ub_bytes = launch->allocation_start + allocated,
                           .buffers = buffers};
  const wp_simt_buffer *allocations = launch->buffers + launch->first_allocation;
  for (const wp_simt_buffer *array = launch->buffers; array < allocations; array++) {
    if (array->residence == WP_IN_UB)
      buffers[facts.buffer_count++] = (wp_ub_buffer){array->name, array->offset, array->bytes};
  }
  if (allocated > 0)
    buffers[facts.buffer_count++] = (wp_ub_buffer){allocations->name, launch->allocation_start, allocated};
  return facts;
}

void wp_simt_profile_write(const wp_simt_findings *findings, int64_t input_bytes, bool with_lines,
                           wp_writer *out) {
  wp_ub_buffer buffers[WP_MAX_ARRAYS + 1];
  const wp_profile profile = {wp_simt_facts(findings, input_bytes, buffers), findings->tally->cores,
                              .exact = true};
  out->begin_map(out, "profile");
  wp_profile_write(&profile, (wp_profile_options){.per_core = true}, out);
  if (with_lines) write_lines(&findings->launch->request.code, findings->tally, out);
  out->end(out);
}

int64_t wp_simt_detail_bytes(const wp_bytecode *code) {
  const int64_t buffers = code->header->array_count + 1;
  const int64_t lines = wp_min(code->header->line_count, MOST_LINES);
  return (lines * (WP_COUNT(line_counters) + 2) + buffers * WP_BUFFER_ENTRIES) * WP_ENTRY_BYTES +
         (lines + buffers) * wp_min(code->header->string_bytes, WP_MAX_NAME_BYTES);
}

int64_t wp_simt_profile_bytes(const wp_simt_request *request) {
  return wp_profile_bytes(&(wp_launch_facts){request->device}, (wp_profile_options){.per_core = true}) +
         wp_simt_detail_bytes(&request->code);
}
