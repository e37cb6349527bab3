#include "emulator/device/chip.h"

static const wp_chip chips[] = {
    {.name = "ascend950", .cores = 64, .ub_bytes = 253952},
};

const wp_names wp_chips = {chips, sizeof chips[0], WP_COUNT(chips)};

bool wp_device_for(const wp_job *job, wp_device *device, wp_error *error) {
  int row = wp_word_choose(wp_chips, "chip", job->chip, error);
  if (row < 0) return false;
  const wp_chip *chip = &chips[row];
  *device =
      (wp_device){chip, wp_number_or(job->cores, chip->cores), wp_number_or(job->ub_bytes, chip->ub_bytes)};
  return wp_check_range("cores", device->cores, 1, WP_MAX_CORES, WP_INVALID_ARGUMENT, error) &&
         wp_check_range("ub_bytes", device->ub_bytes, WP_MIN_UB_BYTES, WP_MAX_UB_BYTES, WP_INVALID_ARGUMENT,
                        error);
}
