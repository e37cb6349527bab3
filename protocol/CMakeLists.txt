# The wire, as both ends use it. msgpack-c renamed its pkg-config file in 6.0.
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET GLOBAL msgpack-c msgpack)

find_package(OpenSSL 3 REQUIRED)
set_target_properties(OpenSSL::SSL OpenSSL::Crypto PROPERTIES IMPORTED_GLOBAL ON)

add_library(wp_protocol STATIC address.c channel.c job_codec.c packer.c reader.c rpc.c scanner.c tensor_codec.c
                               token.c unpack.c values.c)
target_link_libraries(wp_protocol PUBLIC wp_base PkgConfig::MSGPACK OpenSSL::SSL)
