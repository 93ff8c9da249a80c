"""Sum up lit's result files as `N passed, N failed`. A test that did not run has failed."""

import json
import sys
from pathlib import Path

codes = [
    test["code"] for name in sys.argv[1:] for test in json.loads(Path(name).read_text())["tests"]
]
passed = codes.count("PASS")
print(f"{passed} passed, {len(codes) - passed} failed")
sys.exit(0 if codes and passed == len(codes) else 1)
