"""How much memory another process holds. FreeCAD ships no psutil, and only Linux enforces resource limits."""

import ctypes
import mmap
import subprocess
import sys
from pathlib import Path

PROCESS_QUERY_LIMITED_INFORMATION = 0x1000


def resident(pid: int) -> int:
    """Bytes, or 0 for a process that has ended."""
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        handle = kernel.OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, False, pid)
        counters = (ctypes.c_uint64 * 9)()  # PROCESS_MEMORY_COUNTERS; the third is WorkingSetSize.
        kernel.K32GetProcessMemoryInfo(handle, counters, ctypes.sizeof(counters))
        kernel.CloseHandle(handle)
        return counters[2]
    elif sys.platform == "linux":
        try:
            return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
        except OSError:
            return 0
    else:
        listing = subprocess.run(["ps", "-o", "rss=", "-p", str(pid)], capture_output=True, check=False)
        return int(listing.stdout.strip() or 0) * 1024
