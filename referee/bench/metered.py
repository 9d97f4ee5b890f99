"""The `referee` command, which as it ends writes what it used to the file named by its first argument."""

import json
import re
import sys
import time
from pathlib import Path


def peak_mb() -> float | None:
    if sys.platform == "linux":  # where `getrusage` would count the size of the process that started this one
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
        if peak:
            return int(peak[1]) * 1024 / 1e6
    if sys.platform != "win32":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return None


if __name__ == "__main__":
    from referee.commands.main import main

    meter = Path(sys.argv.pop(1))
    try:
        main()
    finally:
        meter.write_text(json.dumps({"cpu_seconds": time.process_time(), "peak_mb": peak_mb()}))
