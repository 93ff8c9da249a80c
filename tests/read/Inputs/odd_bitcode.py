"""Writes wrapped and cut forms of a bitcode file into a folder."""

import struct
import sys
from pathlib import Path

bitcode = Path(sys.argv[1]).read_bytes()
folder = Path(sys.argv[2])
folder.mkdir(exist_ok=True)

header = struct.pack("<5I", 0x0B17C0DE, 0, 20, len(bitcode), 0)
(folder / "wrapped.bc").write_bytes(header + bitcode + b"what follows is not bitcode")
(folder / "cut_wrapped.bc").write_bytes(header + bitcode[:-4])
(folder / "cut.bc").write_bytes(bitcode[: len(bitcode) // 2])
(folder / "magic.bc").write_bytes(bitcode[:4])
