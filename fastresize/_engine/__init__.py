"""The compiled engine. docs/architecture.md follows a call through it, and each module's .pxd is its interface."""

from .filters import Filter
from .geometry import Geometry, check_fits
from .job import Job, allocate
from .request import Request

__all__ = ["Filter", "Geometry", "Job", "Request", "allocate", "check_fits"]
