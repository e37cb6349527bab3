// Where the tensors of a chain of jobs lie in the device's logical address space. It knows no operator.
#pragma once

#include "emulator/base/job.h"

typedef struct wp_plan wp_plan;

enum {
  WP_MAX_CHAIN_JOBS = 64,
  WP_MAX_CHAIN_INPUTS = 64,  // that the jobs share, beside their own
  WP_MAX_OPERANDS = WP_MAX_INPUTS + WP_MAX_OUTPUTS,
  WP_MAX_CHAIN_TENSORS = WP_MAX_CHAIN_INPUTS + WP_MAX_CHAIN_JOBS * WP_MAX_OPERANDS,
  WP_ARGUMENT_ALIGNMENT = 8,
};

#define WP_VARIABLE_BASE (UINT64_C(1) << 35)
#define WP_FEATURE_MAP_BASE (UINT64_C(1) << 36)
#define WP_PLACEHOLDER_ADDRESS UINT64_MAX

typedef enum { WP_FEATURE_MAP, WP_WEIGHTS, WP_VARIABLES, WP_REGION_COUNT } wp_memory_region;
extern const char *const wp_region_names[WP_REGION_COUNT];

// Intermediates share an arena, at the start of the feature map. The others are bound to memory of their own.
typedef enum { WP_INTERMEDIATE, WP_RESULT, WP_GIVEN, WP_RESIDENT, WP_ROLE_COUNT } wp_role;

typedef struct {
  const char *name;
  wp_memory_region region;
} wp_role_info;

extern const wp_role_info wp_roles[WP_ROLE_COUNT];

typedef struct {
  uint64_t address;
  int64_t bytes;
} wp_extent;

typedef struct {
  wp_role role;
  wp_extent extent;
  int first_job, last_job;  // that use it; a result lasts until the chain ends
} wp_layout_tensor;

// Tensors, by their numbers: the inputs, then the outputs.
typedef struct {
  int input_count, count;
  int tensors[WP_MAX_OPERANDS];
} wp_job_operands;

typedef struct {
  wp_job_operands operands;
  int64_t workspace_bytes, tiling_bytes;
  wp_extent arguments;
} wp_layout_job;

typedef struct {
  int job_count, tensor_count;
  wp_layout_job jobs[WP_MAX_CHAIN_JOBS];
  wp_layout_tensor tensors[WP_MAX_CHAIN_TENSORS];
  wp_extent regions[WP_REGION_COUNT];
  wp_extent arena, workspace;
} wp_layout;

wp_layout_job wp_layout_job_for(const wp_plan *plan, const wp_job_operands *operands);

// Given the jobs, and each tensor's role and bytes, sets the rest.
// A tensor that no job uses gets WP_NOWHERE as its first job.
bool wp_layout_place(wp_layout *layout, wp_error *error);

enum { WP_NOWHERE = -1 };

typedef struct {
  int region;  // WP_NOWHERE for a placeholder or an empty argument
  int64_t offset;
  int tensor;  // the one that is bound there, or WP_NOWHERE
} wp_location;

// Finds what `extent` refers to. An unknown address or an overrun is a device_fault.
bool wp_layout_resolve(const wp_layout *layout, wp_extent extent, wp_location *location, wp_error *error);

// These add the memory map's fields to the map that is open: one tensor's, and all but the list of tensors.
void wp_layout_write_tensor(const wp_layout *layout, int tensor, wp_writer *out);
void wp_layout_write(const wp_layout *layout, wp_writer *out);
