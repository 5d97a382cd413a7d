"""Plants one classic mistake in each of many right kernels, and counts how often sgemm names it.

    python3 benchmarks/mutants.py build/sgemm

The kernels are in designs/. There, @[right ~ mistake: wrong ~ ...]@ marks a place where a mistake
can go, and $name stands for a name or a size that varies. A design whose name starts with "whole"
is meant for whole tiles only. The exit code is 1 if a target is missed.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from string import Template

DESIGNS = Path(__file__).parent / "designs"
PLACE = re.compile(r"@\[(.*?)\]@")
RAGGED, WHOLE = ("75", "107", "59"), ("128", "192", "96")
TARGET = 0.9
KERNELS_A_RUN = 10


@dataclass(frozen=True)
class Edit:
    design: str
    offset: int  # of its place in the design
    mistake: str
    text: str


@dataclass(frozen=True)
class Kernel:
    design: str
    source: str
    mistake: str = "none"
    line: int = 0

    @property
    def shape(self) -> tuple[str, str, str]:
        return WHOLE if self.design.startswith("whole") else RAGGED


@dataclass(frozen=True)
class Verdict:
    status: str
    message: str
    mistake: str

    @property
    def line(self) -> int | None:
        found = re.match(r"\S+\.cl:(\d+): ", self.message)
        return int(found[1]) if found else None


def edits_of(design: str, text: str) -> list[Edit]:
    edits = []
    for place in PLACE.finditer(text):
        for choice in place[1].split("~")[1:]:
            mistake, wrong = choice.split(":", 1)
            edits.append(Edit(design, place.start(), mistake.strip(), wrong))
    return edits


def variation(rng: random.Random) -> dict[str, object]:
    down = rng.randrange(2)
    matrices = rng.choice([("A", "B", "C"), ("a", "b", "c"), ("lhs", "rhs", "out")])
    sizes = rng.choice([("M", "N", "K"), ("m", "n", "k"), ("rows_a", "cols_b", "cols_a")])
    return {
        **dict(zip("ABCMNK", matrices + sizes)),
        **dict(zip("rc", rng.choice([("row", "col"), ("gy", "gx"), ("myRow", "myColumn")]))),
        "name": rng.choice(["sgemm", "matmul", "product"]),
        "sum": rng.choice(["sum", "acc", "value"]),
        "T": rng.choice(["TS", "TILE", "BLOCK_SIZE"]),
        "tile": rng.choice([8, 16, 32]),
        "work": rng.choice([2, 4]),
        "down": down,
        "across": 1 - down,
    }


def write_kernel(design: str, text: str, edit: Edit | None, rng: random.Random) -> Kernel:
    def choose(place: re.Match[str]) -> str:
        planted = edit is not None and edit.offset == place.start()
        return edit.text if edit and planted else place[1].split("~")[0]

    source = Template(PLACE.sub(choose, text)).substitute(variation(rng))
    if edit is None:
        return Kernel(design, source)
    return Kernel(design, source, edit.mistake, text.count("\n", 0, edit.offset) + 1)


def make_mutants(designs: dict[str, str], count: int, rng: random.Random) -> list[Kernel]:
    """As many of each mistake, with each of its edits used before any is used again."""
    edits = [edit for design, text in designs.items() for edit in edits_of(design, text)]
    rng.shuffle(edits)
    mistakes = sorted({edit.mistake for edit in edits})
    kinds = [[edit for edit in edits if edit.mistake == mistake] for mistake in mistakes]
    kinds = [kind for kind in kinds if kind]
    mutants = []
    for i in range(count):
        kind = kinds[i % len(kinds)]
        edit = kind[i // len(kinds) % len(kind)]
        mutants.append(write_kernel(edit.design, designs[edit.design], edit, rng))
    return mutants


def judge(sgemm: str, device: str, kernels: list[Kernel], folder: Path) -> list[Verdict]:
    verdicts = {}
    for shape in (RAGGED, WHOLE):
        numbers = [i for i, kernel in enumerate(kernels) if kernel.shape == shape]
        for first in range(0, len(numbers), KERNELS_A_RUN):
            batch = numbers[first : first + KERNELS_A_RUN]
            command = [sgemm, *shape, "--device", device, "-n", "1", "--json"]
            for i in batch:
                path = folder / f"{i}.cl"
                path.write_text(kernels[i].source)
                command += ["--kernel", str(path)]
            finished = subprocess.run(command, capture_output=True, text=True, check=False)
            if finished.returncode > 1:
                sys.exit(f"sgemm failed: {finished.stderr}")
            for i, row in zip(batch, json.loads(finished.stdout)["results"]):
                verdicts[i] = Verdict(row["status"], row["message"], row["mistake"] or "none")
    return [verdicts[i] for i in range(len(kernels))]


def report(kernels: list[Kernel], verdicts: list[Verdict]) -> bool:
    planted: Counter[str] = Counter()
    named: Counter[str] = Counter()
    lines: Counter[str] = Counter()
    false_verdicts = 0
    for i, (kernel, verdict) in enumerate(zip(kernels, verdicts)):
        is_false = (verdict.status == "ok") != (kernel.mistake == "none")
        false_verdicts += is_false
        if is_false or verdict.mistake != kernel.mistake:
            start = verdict.message.partition("\n")[0]
            print(f"{i}.cl ({kernel.design}, {kernel.mistake}): {verdict.status}: {start}")
        if kernel.mistake == "none":
            continue
        planted[kernel.mistake] += 1
        if verdict.mistake == kernel.mistake:
            named[kernel.mistake] += 1
            where = "the planted line" if verdict.line == kernel.line else "another line"
            lines[where if verdict.line else "no line"] += 1
    for mistake, count in planted.items():
        print(f"{mistake:20} {named[mistake]:3} of {count}")
    share = named.total() / planted.total()
    statuses = Counter(verdict.status for verdict in verdicts[: planted.total()])
    print("Statuses:", ", ".join(f"{count} {word}" for word, count in statuses.most_common()))
    print("Lines named:", ", ".join(f"{count} {where}" for where, count in lines.most_common()))
    print(f"Mutants that are ok, or right kernels that are not: {false_verdicts} (target 0)")
    print(f"The first cause is the planted one in {share:.1%} (target {TARGET:.0%})")
    return false_verdicts == 0 and share >= TARGET


def main() -> int:
    texts = {path.name.split(".")[0]: path.read_text() for path in sorted(DESIGNS.glob("*.cl.in"))}
    parser = argparse.ArgumentParser(description="Counts how often sgemm names a planted mistake.")
    parser.add_argument("sgemm", help="the program")
    parser.add_argument("--count", type=int, default=200, help="of mutants")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--device", default="0")
    parser.add_argument("--design", action="append", choices=list(texts), help="only these")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the kernels")
    options = parser.parse_args()
    if options.count < 1:
        parser.error("--count must be at least 1")
    designs = {design: texts[design] for design in options.design or texts}
    rng = random.Random(options.seed)
    # The right kernels come last, and show that a mutant fails by its mistake alone.
    kernels = make_mutants(designs, options.count, rng)
    kernels += [write_kernel(design, text, None, rng) for design, text in designs.items()]
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        verdicts = judge(options.sgemm, options.device, kernels, folder)
    return 0 if report(kernels, verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
