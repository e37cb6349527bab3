"""The Python client of warpool, an emulator of an NPU's operators and their tilings.

with warpool.connect() as device:
    values, indices = device.max_pool3d(x, kernel_size=3, stride=2, padding=1)
"""

from ._calibration import Calibration
from ._check import Check
from ._compare import Strategy, compare
from ._comparison import Comparison
from ._device import Device, connect, read_jobs
from ._errors import (
    Cancelled,
    CompileError,
    DeadlineExceeded,
    DeviceFault,
    Disconnected,
    Error,
    IllegalTiling,
    InvalidArgument,
    NoMemory,
    NotFound,
    Overloaded,
    ShuttingDown,
    TooLarge,
    Unauthenticated,
    UnknownMethod,
)
from ._kernel import Kernel, Parameter, compile
from ._launch import InOut, Out
from ._models import jobs_of
from ._reports import Plan, Profile, Report, Result, RuleTuning, Tuning
from ._resident import Resident

__all__ = [
    "Calibration",
    "Cancelled",
    "Check",
    "Comparison",
    "CompileError",
    "DeadlineExceeded",
    "Device",
    "DeviceFault",
    "Disconnected",
    "Error",
    "IllegalTiling",
    "InOut",
    "InvalidArgument",
    "Kernel",
    "NoMemory",
    "NotFound",
    "Out",
    "Overloaded",
    "Parameter",
    "Plan",
    "Profile",
    "Report",
    "Resident",
    "Result",
    "RuleTuning",
    "ShuttingDown",
    "Strategy",
    "TooLarge",
    "Tuning",
    "Unauthenticated",
    "UnknownMethod",
    "compare",
    "compile",
    "connect",
    "jobs_of",
    "read_jobs",
]
