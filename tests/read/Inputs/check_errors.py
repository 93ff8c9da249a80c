"""Feed wavelc each "--- MODULE" line of a file, and look for the next line in its message."""

import subprocess
import sys
from pathlib import Path

lines = Path(sys.argv[1]).read_text().splitlines()
module = Path(sys.argv[2] + ".ll")
cases = [(line[4:], lines[i + 1]) for i, line in enumerate(lines) if line.startswith("--- ")]
assert cases
failures = []
for text, expected in cases:
    module.write_text(text)
    command = ["wavelc", "-mcpu=gfx1100", "-run-pass=none", module, "-o", "-"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 1 or f"{module}:{expected}" not in result.stderr:
        failures.append(f"{text}\nwanted: {expected}\ngot: {result.stderr}")
sys.exit("\n".join(failures) or 0)
