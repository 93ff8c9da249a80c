"""Usage: damage.py CODE LAUNCH [COUNT]

Cuts and alters a code object at random. Each copy must either run or be refused with a message.
"""

import random
import subprocess
import sys
from pathlib import Path


def damaged(original, generator):
    if generator.random() < 0.1:
        return original[: generator.randrange(len(original))]
    copy = bytearray(original)
    # Most of a small code object is padding.
    places = [index for index in range(len(copy)) if any(copy[index - 2 : index + 2])]
    for index in generator.sample(places, 3):
        copy[index] = generator.choice([0, 0xFF, generator.randrange(256)])
    return copy


def main():
    code, launch = Path(sys.argv[1]), sys.argv[2]
    copy = code.with_name("damaged.hsaco")
    refusals = 0
    for seed in range(int(sys.argv[3]) if len(sys.argv) > 3 else 100):
        copy.write_bytes(damaged(code.read_bytes(), random.Random(seed)))
        command = ["wavelc-run", copy, launch, "--max-steps", "10000"]
        run = subprocess.run(command, capture_output=True, check=False)
        refused = run.returncode == 1 and b"wavelc-run: error: " in run.stderr
        assert refused or run.returncode == 0, (seed, run.returncode, run.stderr)
        refusals += refused
    assert refusals > 0


if __name__ == "__main__":
    main()
