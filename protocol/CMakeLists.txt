# The wire, as both ends use it. msgpack-c renamed its pkg-config file in 6.0.
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET GLOBAL msgpack-c msgpack)

add_library(wp_protocol STATIC address.c job_codec.c packer.c reader.c rpc.c scanner.c tensor_codec.c values.c)
target_link_libraries(wp_protocol PUBLIC wp_base PkgConfig::MSGPACK)
