"""Checks that a file, and mutants of it, read the same with tabs in place of spaces."""

import random
import re
import subprocess
import sys
from pathlib import Path

MUTANTS = 150
EXTRA_WORDS = ["", "\n", "*", " addrspace(1)*", "()", ",", ":", "0", "x", "%new", " ; remark\n"]


def read(text):
    command = ["wavelc", "-mcpu=gfx1100", "-run-pass=none", "-", "-o", "-"]
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout, result.stderr.partition("\n")[0]


def check(text):
    """Returns whether the text is valid."""
    usual, unusual = read(text), read(text.replace(" ", "\t"))
    assert usual == unusual, f"{text}\n{usual}\n{unusual}"
    assert usual[0] in (0, 1), text
    return usual[0] == 0


def mutate(words, chooser):
    place = chooser.randrange(words.index("define"), len(words))
    word = chooser.choice(chooser.choice([words, EXTRA_WORDS]))
    return "".join([*words[:place], word, *words[place + chooser.randrange(2) :]])


original = re.sub(r"(?m)^;.*", "", Path(sys.argv[1]).read_text())
assert check(original), read(original)
pieces = re.findall(r"[%@!]?[\w.-]+|.|\n", original)
source = random.Random(0)
valid = sum(check(mutate(pieces, source)) for _ in range(MUTANTS))
assert 0 < valid < MUTANTS
