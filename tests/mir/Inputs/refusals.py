"""Runs a file of bad functions. Each starts with "## MESSAGE", and the line that the error must
point at ends in "; HERE". The rest of a case is its body, after any lines of YAML up to "body:".
"""

import re
import subprocess
import sys
import textwrap

path, *flags = sys.argv[1:]
with open(path) as file:
    cases = re.split(r"^## ", file.read(), flags=re.MULTILINE)[1:]
assert cases

failures = 0
for case in cases:
    message, _, rest = case.partition("\n")
    keys, _, body = rest.rpartition("body:\n")
    text = f"name: bad\n{keys}body: |\n{textwrap.indent(body, '  ')}"
    command = ["wavelc", "-x", "mir", "-mcpu=gfx900", "-o", "-", *flags]
    result = subprocess.run(command, input=text, text=True, capture_output=True, check=False)
    marked = [n for n, line in enumerate(text.splitlines(), 1) if line.endswith("HERE")]
    place = rf":{marked[0] if marked else 1}:\d+: error: .*{re.escape(message)}"
    if result.returncode != 1 or not re.search(place, result.stderr):
        print(f"expected '{message}', got status {result.returncode}:\n{result.stderr}")
        failures += 1
sys.exit(failures != 0)
