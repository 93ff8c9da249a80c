"""Write files as people save them, and files past the limits, into a folder."""

import sys
from pathlib import Path

folder = Path(sys.argv[1])
folder.mkdir(exist_ok=True)
plain = "define i32 @größe(i32 %x) { ; ä\nanfäng:\n  %é = add i32 %x, 1\n  ret i32 %é\n}\n"
deep = 200_000
chain = "".join(f"%t{i + 1} = type {{%t{i}}}\n" for i in range(1000))
files = {
    "plain": plain.encode(),
    "saved": plain.replace("\n", "\r\n").replace(" ", "\t").strip().encode("utf-8-sig"),
    "utf16": plain.encode("utf-16"),
    "elf": b"\x7fELF\x02\x01\x01" + bytes(57),
    "deep_type": f"@g = external global {'[1 x ' * deep}i8{']' * deep}".encode(),
    "deep_names": f"%t0 = type {{i8}}\n{chain}".encode(),
    "deep_constant": f"@g = global i8 {'add (i8 1, i8 ' * deep}1{')' * deep}".encode(),
    "huge": b"@g = global [1000000000000 x i8] zeroinitializer",
}
for name, contents in files.items():
    (folder / f"{name}.ll").write_bytes(contents)
