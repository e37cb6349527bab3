// read_only: a store or an atomic reaches an argument that was given as an input.
#include "emulator/device/simt/checks/checks.h"

bool wp_check_writable(wp_batch *batch, const wp_access *access) {
  if (access->buffer->is_writable) return true;
  int lane = wp_first_lane(access->lanes);
  wp_fault_access(batch, access->instruction, lane, "read_only", access->buffer, wp_offset_of(access, lane),
                  ", which is read-only; a kernel may write only to Out and InOut arguments");
  return false;
}
