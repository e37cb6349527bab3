// The chips that can be emulated.
#pragma once

#include "emulator/chips/timing.h"

enum {
  WP_BLOCK_BYTES = 32,  // the UB is addressed in blocks
  WP_REGISTER_BYTES = 256,
  WP_WARP_LANES = 32,
  WP_SECTOR_SHIFT = 7,
  WP_SECTOR_BYTES = 1 << WP_SECTOR_SHIFT,  // a warp moves global memory in these
  WP_MAX_CORES = 1024,
  WP_MAX_BLOCKS = 65535,
  WP_MAX_THREADS = 2048,
  WP_MIN_UB_BYTES = 16384,
  WP_MAX_UB_BYTES = 262144,
};

// A vector kernel that calls a SIMT function costs more to start than a kernel of either kind alone.
typedef enum { WP_LAUNCH_PLAIN, WP_LAUNCH_MIXED } wp_launch_kind;

// What a vector core may have, beside its scalar unit and its DMA.
typedef enum { WP_UNIT_VECTOR_REGISTERS = 1 << 0, WP_UNIT_SIMT = 1 << 1, WP_UNIT_UB_VECTOR = 1 << 2 } wp_unit;
enum { WP_UNIT_COUNT = 3 };

typedef struct {
  const char *name, *title;  // for programs, and for sentences
} wp_unit_info;

extern const wp_unit_info wp_units[WP_UNIT_COUNT];  // by the number of the bit

enum { WP_MAX_BANKS = 64 };

// How many of each take the UB's addresses in turn: powers of two, up to WP_MAX_BANKS.
typedef struct {
  int gather_words;  // slots of 8 bytes each, as a gather meets them
  int words;         // sub-banks of 8 bytes each, as a warp meets them
} wp_ub_banks;

struct wp_chip {
  const char *name;
  const char *architecture;  // chips that share one run the same planners and kernels
  wp_family family;
  unsigned units;  // wp_unit bits
  wp_ub_banks banks;
  int64_t cores;
  int64_t ub_bytes;                 // usable by a kernel
  int64_t simt_registers;           // for all of a block's threads
  const wp_constant_range *timing;  // for each wp_constant; the family's, but for the next two
  double mhz, l2_bytes;
};

extern const wp_names wp_chips;

// The title of one of these units that the chip lacks, or NULL if it has them all.
const char *wp_chip_lacks(const wp_chip *chip, unsigned units);

// The chip that the job names, or NULL.
const wp_chip *wp_chip_for(const wp_job *job, wp_error *error);

// As wp_device_for, whichever chip the job names.
bool wp_device_on(const wp_chip *chip, const wp_job *job, wp_device *device, wp_error *error);
