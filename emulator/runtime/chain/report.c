// A layout as a reply's memory map.
#include "emulator/api/chain.h"

static void write_extent(wp_extent extent, wp_writer *out) {
  out->integer(out, "address", (int64_t)extent.address);
  out->integer(out, "bytes", extent.bytes);
}

static void write_part(const char *key, wp_extent extent, wp_writer *out) {
  out->begin_map(out, key);
  write_extent(extent, out);
  out->end(out);
}

void wp_layout_write_tensor(const wp_layout *layout, int tensor, wp_writer *out) {
  const wp_layout_tensor *placed = &layout->tensors[tensor];
  out->text(out, "role", wp_roles[placed->role].name);
  out->text(out, "region", wp_region_names[wp_roles[placed->role].region]);
  write_extent(placed->extent, out);
  wp_write_integers(out, "lifetime", (int64_t[]){placed->first_job, placed->last_job}, 2);
}

static void write_arguments(const wp_layout *layout, const wp_layout_job *job, wp_writer *out) {
  out->begin_map(out, NULL);
  write_extent(job->arguments, out);
  out->begin_list(out, "operands");
  for (int i = 0; i < job->operands.count; i++)
    out->integer(out, NULL, (int64_t)layout->tensors[job->operands.tensors[i]].extent.address);
  out->end(out);
  out->end(out);
}

void wp_layout_write(const wp_layout *layout, wp_writer *out) {
  int64_t peak = 0;
  out->begin_map(out, "regions");
  for (int region = 0; region < WP_REGION_COUNT; region++) {
    write_part(wp_region_names[region], layout->regions[region], out);
    peak += layout->regions[region].bytes;
  }
  out->end(out);
  write_part("arena", layout->arena, out);
  write_part("workspace", layout->workspace, out);
  out->begin_list(out, "arguments");
  for (int job = 0; job < layout->job_count; job++) write_arguments(layout, &layout->jobs[job], out);
  out->end(out);
  out->integer(out, "peak_bytes", peak);
}
