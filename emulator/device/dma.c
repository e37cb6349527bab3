#include "emulator/device/dma.h"

const wp_vector_function wp_dma_load_function = {"dma_load", WP_BUILDS(wp_dma_load)};
const wp_vector_function wp_dma_store_function = {"dma_store", WP_BUILDS(wp_dma_store)};
const wp_vector_function wp_padded_load_function = {"load_padded_box", WP_BUILDS(wp_dma_load_padded)};
