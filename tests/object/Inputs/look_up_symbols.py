"""Print the defined dynamic symbols that both hash tables of a code object lead to."""

import struct
import sys
from pathlib import Path

HASH, DYNSYM, GNU_HASH = 5, 11, 0x6FFFFFF6

elf = Path(sys.argv[1]).read_bytes()
(table_offset,), (count,) = struct.unpack_from("<Q", elf, 40), struct.unpack_from("<H", elf, 60)
headers = [struct.unpack_from("<4xI16xQQI", elf, table_offset + 64 * i) for i in range(count)]
sections = {kind: elf[offset : offset + size] for kind, offset, size, _ in headers}
strings = next(headers[link][1] for kind, _, _, link in headers if kind == DYNSYM)
symbols = [
    (elf[strings + name : elf.index(0, strings + name)], section)
    for name, section in struct.iter_unpack("<I2xH16x", sections[DYNSYM])
]


def words(data):
    return struct.unpack(f"<{len(data) // 4}I", data)


def in_system_v_table(name):
    value = 0
    for byte in name:
        value = (value << 4) + byte
        top = value & 0xF0000000
        value = (value ^ top >> 24) & ~top
    bucket_count, _, *links = words(sections[HASH])
    index = links[value % bucket_count]
    while index and symbols[index][0] != name:
        index = links[bucket_count + index]
    return index != 0


def in_gnu_table(name):
    value = 5381
    for byte in name:
        value = (value * 33 + byte) % 2**32
    table = sections[GNU_HASH]
    bucket_count, first, bloom_count, shift = words(table[:16])
    (bloom,) = struct.unpack_from("<Q", table, 16 + 8 * (value // 64 % bloom_count))
    rest = words(table[16 + 8 * bloom_count :])
    index = rest[value % bucket_count]
    if not (index and bloom >> value % 64 & bloom >> (value >> shift) % 64 & 1):
        return False
    for offset, link in enumerate(rest[bucket_count + index - first :]):
        if link | 1 == value | 1 and symbols[index + offset][0] == name:
            return True
        if link & 1:
            break
    return False


found = [n for n, section in symbols if section and in_system_v_table(n) and in_gnu_table(n)]
print(b" ".join(sorted(found)).decode())
