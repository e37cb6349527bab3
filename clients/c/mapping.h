// A leased segment as this process maps it. What the caller has been lent acts as ordinary memory across a
// fork. Any thread may call these.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct wp_mapping wp_mapping;

// The size of the segment for that much data. The lease lies on a page of its own, after the data.
int64_t wp_mapping_segment_bytes(int64_t bytes);

// It starts pinned. NULL on failure.
wp_mapping *wp_mapping_open(int fd, int64_t bytes);
void wp_mapping_close(wp_mapping *mapping);
char *wp_mapping_data(const wp_mapping *mapping);

// Whether the daemon still has the segment, and sees what this process writes there.
bool wp_mapping_is_shared(const wp_mapping *mapping);

// Keeps the daemon from taking the segment back. False if it already has.
bool wp_mapping_pin(wp_mapping *mapping);
void wp_mapping_unpin(wp_mapping *mapping);

void wp_mapping_lend(wp_mapping *mapping);    // from now on, the caller's own code may use the data
void wp_mapping_vacate(wp_mapping *mapping);  // from now on, nobody needs it
