"""Plants disguised copies in a class, and counts those that `sgemm grade --dry-run` ranks first.

Usage: near_copies.py SGEMM [--students 200] [--copies 20] [--seed 1] [--kernels FILE.cl...]

The target is 18 of 20 among the first 25 pairs, within 5 s; the exit code is 1 if that is missed.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from student_kernels import HANDOUT, Student

COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
TYPE = r"(?:u?int|long|size_t|float\d*|unsigned(?: int)?|bool|void)"
DECLARED = re.compile(rf"(?:#define|\b{TYPE}\b[\s*]*(?:restrict\b)?)\s*([A-Za-z_]\w*)")
KEYWORDS = {"const", "restrict", "int", "sgemm"}
DEAD_CODE = [
    "int {a} = get_local_size(0) * {n};",
    "float {a} = 0.0f; for (int {b} = 0; {b} < {n}; {b}++) {a} += {b} * 0.5f;",
    "if (get_work_dim() > {n}) {{ int {a} = get_group_id(1); {a} = {a} * {a} + 1; }}",
    "const int {a} = get_num_groups(0) - 1, {b} = {a} % {n};",
    "float {a}[{n}]; {a}[0] = 1.0f; {a}[1] = {a}[0] + 2.0f;",
]


def fresh_name(rng: random.Random) -> str:
    return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(3, 7))) + "_"


def renamed(code: str, rng: random.Random) -> str:
    names = {name: fresh_name(rng) for name in sorted(set(DECLARED.findall(code)) - KEYWORDS)}
    return re.sub(r"(?<![.\w])[A-Za-z_]\w*", lambda word: names.get(word[0], word[0]), code)


def are_independent(first: str, second: str) -> bool:
    """Whether both lines declare something, and neither uses what the other declares."""
    if not all(re.fullmatch(r"\s*(#define .*|(?!for|if)[^{}]*;\s*)", x) for x in (first, second)):
        return False
    for own, other in ((first, second), (second, first)):
        names = set(DECLARED.findall(own) + re.findall(r"(\w+)\s*=[^=]", own))
        if not DECLARED.search(own) or names & set(re.findall(r"\w+", other)):
            return False
    return True


def reordered(code: str, rng: random.Random) -> str:
    lines = [line for line in code.splitlines() if line.strip()]
    for _ in range(8 * len(lines)):
        i = rng.randrange(len(lines) - 1)
        if are_independent(lines[i], lines[i + 1]):
            lines[i], lines[i + 1] = lines[i + 1], lines[i]
    return "\n".join(lines) + "\n"


def retiled(code: str) -> str:
    sizes = {"16": "8", "32": "16", "64": "32", "128": "64"}
    return re.sub(r"\b(16|32|64|128)\b", lambda size: sizes[size[0]], code)


def with_dead_code(code: str, rng: random.Random) -> str:
    lines = code.splitlines()
    places = [i for i, line in enumerate(lines) if re.fullmatch(r"\s+[^#]*;\s*", line)]
    places = [i for i in places if not lines[i + 1].lstrip().startswith(("else", "} else"))]
    for i in sorted(rng.sample(places, min(len(places), rng.randint(2, 4))), reverse=True):
        dead = rng.choice(DEAD_CODE).format(a=fresh_name(rng), b=fresh_name(rng), n=rng.randint(4, 9))
        lines.insert(i + 1, "  " + dead)
    return "\n".join(lines) + "\n"


def disguised(code: str, rng: random.Random) -> str:
    """Every copy gets all four disguises."""
    return with_dead_code(retiled(reordered(renamed(COMMENT.sub("", code), rng), rng)), rng)


def write_class(folder: Path, originals: list[str], copies: int, rng: random.Random) -> set[frozenset[str]]:
    """Returns the planted pairs."""
    sources = rng.sample(range(len(originals)), copies)
    codes = originals + [disguised(originals[source], rng) for source in sources]
    ids = [f"student{number:05}" for number in rng.sample(range(len(codes)), len(codes))]
    for student, code in zip(ids, codes):
        (folder / student).mkdir(parents=True)
        (folder / student / "kernel.cl").write_text(code)
    return {frozenset((ids[source], ids[len(originals) + i])) for i, source in enumerate(sources)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sgemm")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--copies", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kernels", type=Path, nargs="+", help="real kernels, in place of generated ones")
    parser.add_argument("--no-handout", action="store_true", help="leave the handout out of the rubric")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the class")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    if options.kernels:
        originals = [path.read_text(errors="replace") for path in options.kernels]
    else:
        originals = [Student(rng).kernel() for _ in range(options.students - options.copies)]
    if not 0 < options.copies <= len(originals):
        parser.error(f"--copies must be from 1 to {len(originals)}, the number of originals")

    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        planted = write_class(folder / "class", originals, options.copies, rng)
        (folder / "handout.cl").write_text(HANDOUT)
        (folder / "rubric.toml").write_text("" if options.no_handout else 'handout = "handout.cl"\n')
        command = [options.sgemm, "grade", folder / "class", "--rubric", folder / "rubric.toml"]
        start = time.monotonic()
        output = subprocess.run([*command, "--dry-run", "--json"], stdout=subprocess.PIPE, check=True)
        seconds = time.monotonic() - start

    pairs = [frozenset(pair["ids"]) for pair in json.loads(output.stdout)["near_copies"]]
    first = options.copies * 5 // 4
    found = len(planted & set(pairs[:first]))
    print(
        f"{len(originals) + options.copies} students: {found} of {options.copies} planted copies are "
        f"among the first {first} of {len(pairs)} pairs, in {seconds:.2f} s"
    )
    return 0 if found >= 0.9 * options.copies and seconds <= 5 else 1


if __name__ == "__main__":
    sys.exit(main())
