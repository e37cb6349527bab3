"""Plans and runs a job through pynvim's MessagePack-RPC session, which knows nothing of warpool."""

import struct
import sys

from pynvim.msgpack_rpc import socket_session

daemon = socket_session(sys.argv[1])
row = {"dtype": "float32", "shape": [1, 1, 1, 4], "data": struct.pack("<4f", 1, 4, 3, 2)}
job = {"kernel_size": [1, 1, 2], "inputs": [row]}

assert daemon.request("plan", job)["out_shape"] == [1, 1, 1, 2]
values, indices = daemon.request("run", job)["outputs"]
assert struct.unpack("<2f", values["data"]) == (4, 3)
assert struct.unpack("<2i", indices["data"]) == (1, 2)
