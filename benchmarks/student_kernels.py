"""Writes kernels as a class does: one skeleton, a few designs, and each student's own habits."""

import random
from string import Template

HANDOUT = """\
// C = A * B, where A is M x K and B is K x N, all stored row by row.
__kernel void reference(__global const float* A, __global const float* B, __global float* C, int M, int N, int K) {
  const int column = get_global_id(0);
  const int row = get_global_id(1);
  if (row >= M || column >= N) return;
  float sum = 0.0f;
  for (int k = 0; k < K; k++) sum += A[row * K + k] * B[k * N + column];
  C[row * N + column] = sum;
}

__kernel void sgemm(__global const float* A, __global const float* B, __global float* C, int M, int N, int K) {
  // Your work goes here.
}
"""

NAMES = {
    "TS": "TS TILE TILE_SIZE BS BLOCK_SIZE",
    "W": "WPT WORK PER_ITEM RW",
    "lx": "tx lx lcol local_col lj",
    "ly": "ty ly lrow local_row li",
    "x": "col gx gcol global_col j",
    "y": "row gy grow global_row i",
    "As": "As Asub tileA a_tile localA",
    "Bs": "Bs Bsub tileB b_tile localB",
    "acc": "acc sum value result total",
    "t": "t tile step phase kk",
    "k": "k e p l",
    "w": "w r u",
    "v": "v c s",
}


class Student:
    """Makes each choice without looking at anyone else's, and keeps to its habits within a file."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.integer = self.pick("int", "int", "const int", "const int", "const uint")
        self.zero = self.pick("0.0f", "0.0f", "0", "0.f", "0.0")
        self.increment = self.pick("{}++", "{}++", "++{}")
        self.braces = rng.random() < 0.6
        self.unrolls = rng.random() < 0.25
        self.index_form = self.pick("{r} * {s} + {c}", "{r} * {s} + {c}", "{c} + {r} * {s}", "{s} * {r} + {c}")
        self.guard_form = self.pick("ternary", "else", "clear")
        self.names_indices = rng.random() < 0.5
        self.flat_tiles = rng.random() < 0.2
        self.row_dimension = rng.choice((1, 1, 0))
        self.temporaries = 0

    def pick(self, *choices: str) -> str:
        return self.rng.choice(choices)

    def shuffled(self, *parts: list[str]) -> list[str]:
        order = self.rng.sample(parts, len(parts)) if self.rng.random() < 0.4 else parts
        return [line for part in order for line in part]

    def block(self, head: str, body: list[str]) -> list[str]:
        inner = ["  " + line for line in body]
        return [head + " {", *inner, "}"] if self.braces or len(body) > 1 else [head, *inner]

    def loop(self, counter: str, end: str, body: list[str]) -> list[str]:
        head = f"for (int {counter} = 0; {counter} < {end}; {self.increment.format(counter)})"
        return (["#pragma unroll"] if self.unrolls and end.startswith("$") else []) + self.block(head, body)

    def plus(self, first: str, second: str) -> str:
        return f"{first} + {second}" if self.rng.random() < 0.75 else f"{second} + {first}"

    def index(self, row: str, stride: str, column: str) -> str:
        return self.index_form.format(r=f"({row})" if " " in row else row, s=stride, c=column)

    def cell(self, tile: str, row: str, column: str) -> str:
        return f"{tile}[{self.index(row, '$TS', column)}]" if self.flat_tiles else f"{tile}[{row}][{column}]"

    def named(self, value: str, lines: list[str]) -> str:
        if not self.names_indices or " " not in value:
            return value
        self.temporaries += 1
        lines.append(f"{self.integer} at{self.temporaries} = {value};")
        return f"at{self.temporaries}"

    def inside(self, row: str, rows: str, column: str, columns: str) -> str:
        tests = self.shuffled([f"{row} < {rows}"], [f"{column} < {columns}"])
        return " && ".join(tests)

    def load(self, target: str, matrix: str, row: str, column: str) -> list[str]:
        rows, columns = ("M", "K") if matrix == "A" else ("K", "N")
        lines: list[str] = []
        row, column = self.named(row, lines), self.named(column, lines)
        test = self.inside(row, rows, column, columns)
        value = f"{matrix}[{self.index(row, columns, column)}]"
        if self.guard_form == "ternary":
            return [*lines, f"{target} = {self.pick(test, f'({test})')} ? {value} : {self.zero};"]
        guarded = self.block(f"if ({test})", [f"{target} = {value};"])
        cleared = [f"{target} = {self.zero};"]
        return lines + (guarded + self.block("else", cleared) if self.guard_form == "else" else cleared + guarded)

    def store(self, row: str, column: str, value: str) -> list[str]:
        lines: list[str] = []
        row, column = self.named(row, lines), self.named(column, lines)
        test = self.inside(row, "M", column, "N")
        return lines + self.block(f"if ({test})", [f"C[{self.index(row, 'N', column)}] = {value};"])

    def add(self, total: str, a: str, b: str) -> list[str]:
        usual = f"{total} += {a} * {b};"
        return [self.pick(usual, usual, f"{total} = {total} + {a} * {b};", f"{total} = fma({a}, {b}, {total});")]

    def ids(self, is_tile_per_group: bool) -> list[str]:
        places = (("$lx", "$x", 1 - self.row_dimension), ("$ly", "$y", self.row_dimension))
        forms = ["get_group_id({d}) * $TS + {l}", "$TS * get_group_id({d}) + {l}", "{l} + get_group_id({d}) * $TS"]
        form = self.pick(*forms, *(["get_global_id({d})"] * 3 if is_tile_per_group else []))
        order = places if self.rng.random() < 0.5 else places[::-1]
        local = [f"{self.integer} {name} = get_local_id({d});" for name, _, d in order]
        return local + [f"{self.integer} {name} = {form.format(d=d, l=own)};" for own, name, d in order]

    def tiles(self) -> list[str]:
        size = "[$TS * $TS]" if self.flat_tiles else self.pick("[$TS][$TS]", "[$TS][$TS]", "[$TS][$TS + 1]")
        if self.rng.random() < 0.2:
            return [f"__local float $As{size}, $Bs{size};"]
        return [f"__local float $As{size};", f"__local float $Bs{size};"]

    def over_tiles(self, loads: list[str], products: list[str]) -> list[str]:
        """In the loads, @ stands for the depth at which the tile starts."""
        fence = "barrier(CLK_LOCAL_MEM_FENCE);"
        body = "\n".join([*loads, fence, *products, fence])
        if self.rng.random() < 0.4:
            return self.block("for (int $t = 0; $t < K; $t += $TS)", body.replace("@", "$t").split("\n"))
        lines = body.replace("@", self.pick("$t * $TS", "$TS * $t")).split("\n")
        count = self.pick("(K + $TS - 1) / $TS", "(K + $TS - 1) / $TS", "(K - 1) / $TS + 1", "K / $TS + (K % $TS != 0)")
        if self.rng.random() < 0.3:
            return self.loop("$t", count, lines)
        return [f"{self.integer} tiles = {count};", *self.loop("$t", "tiles", lines)]

    def tiled(self) -> list[str]:
        loads = self.shuffled(
            self.load(self.cell("$As", "$ly", "$lx"), "A", "$y", self.plus("@", "$lx")),
            self.load(self.cell("$Bs", "$ly", "$lx"), "B", self.plus("@", "$ly"), "$x"),
        )
        product = self.add("$acc", self.cell("$As", "$ly", "$k"), self.cell("$Bs", "$k", "$lx"))
        start = self.shuffled(self.ids(True), self.tiles(), [f"float $acc = {self.zero};"])
        return start + self.over_tiles(loads, self.loop("$k", "$TS", product)) + self.store("$y", "$x", "$acc")

    def step(self, counter: str) -> str:
        return self.pick(f"{counter} * ($TS / $W)", f"{counter} * $TS / $W")

    def rows_per_item(self) -> list[str]:
        step = self.step("$w")
        own, row = self.plus("$ly", step), self.plus("$y", step)
        a = self.load(self.cell("$As", own, "$lx"), "A", row, self.plus("@", "$lx"))
        b = self.load(self.cell("$Bs", own, "$lx"), "B", self.plus("@", own), "$x")
        together = self.rng.random() < 0.7
        loads = self.loop("$w", "$W", a + b) if together else self.loop("$w", "$W", a) + self.loop("$w", "$W", b)
        factor = self.cell("$Bs", "$k", "$lx")
        held = [f"float held = {factor};"] if self.rng.random() < 0.4 else []
        product = self.add("$acc[$w]", self.cell("$As", own, "$k"), "held" if held else factor)
        sums = ["float $acc[$W];", *self.loop("$w", "$W", [f"$acc[$w] = {self.zero};"])]
        if self.rng.random() < 0.4:
            sums = [f"float $acc[$W] = {{{self.zero}}};"]
        return (
            self.shuffled(self.ids(False), self.tiles(), sums)
            + self.over_tiles(loads, self.loop("$k", "$TS", held + self.loop("$w", "$W", product)))
            + self.loop("$w", "$W", self.store(row, "$x", "$acc[$w]"))
        )

    def register_tile(self) -> list[str]:
        def both(body: list[str]) -> list[str]:
            return self.loop("$w", "$W", self.loop("$v", "$W", body))

        down, across = self.step("$w"), self.step("$v")
        own_row, own_column = self.plus("$ly", down), self.plus("$lx", across)
        row, column = self.plus("$y", down), self.plus("$x", across)
        loads = self.shuffled(
            self.load(self.cell("$As", own_row, own_column), "A", row, self.plus("@", own_column)),
            self.load(self.cell("$Bs", own_row, own_column), "B", self.plus("@", own_row), column),
        )
        a, b = self.cell("$As", own_row, "$k"), self.cell("$Bs", "$k", own_column)
        products = both(self.add("$acc[$w][$v]", a, b))
        if self.rng.random() < 0.6:
            products = [
                "float left[$W], right[$W];",
                *self.shuffled(self.loop("$w", "$W", [f"left[$w] = {a};"]), self.loop("$v", "$W", [f"right[$v] = {b};"])),
                *both(self.add("$acc[$w][$v]", "left[$w]", "right[$v]")),
            ]
        sums = ["float $acc[$W][$W];", *both([f"$acc[$w][$v] = {self.zero};"])]
        return (
            self.shuffled(self.ids(False), self.tiles(), sums)
            + self.over_tiles(both(loads), self.loop("$k", "$TS", products))
            + both(self.store(row, column, "$acc[$w][$v]"))
        )

    def vectors(self) -> list[str]:
        width = self.pick("4", "4", "8")
        a = f"A[{self.index('$y', 'K', '$k')}]"
        place = self.index("$k", "N", "$x")
        b = self.pick(f"vload{width}(0, B + {place})", f"vload{width}(0, &B[{place}])")
        whole = [
            f"float{width} $acc = {self.pick(self.zero, f'(float{width})({self.zero})')};",
            *self.loop("$k", "K", self.add("$acc", f"(float{width})({a})", b)),
            f"vstore{width}($acc, 0, C + {self.index('$y', 'N', '$x')});",
        ]
        column = self.plus("$x", "$w")
        single = self.loop("$k", "K", self.add("rest", a, f"B[{self.index('$k', 'N', column)}]"))
        edge = self.loop("$w", "N - $x", [f"float rest = {self.zero};", *single, *self.store("$y", column, "rest")])
        return [
            *self.shuffled(
                [f"{self.integer} $y = get_global_id({self.row_dimension});"],
                [f"{self.integer} $x = get_global_id({1 - self.row_dimension}) * {width};"],
            ),
            *self.block(f"if ({' || '.join(self.shuffled(['$y >= M'], ['$x >= N']))})", ["return;"]),
            *self.block(self.pick(f"if ($x + {width} <= N)", f"if (N - $x >= {width})"), whole),
            *self.block("else", edge),
        ]

    def kernel(self) -> str:
        design = self.rng.choices((self.tiled, self.rows_per_item, self.register_tile, self.vectors), (4, 3, 2, 1))[0]
        body = "".join(f"  {line}\n" for line in design())
        values = {"$TS": self.pick("16", "32", "32"), "$W": self.pick("2", "4", "4", "8")}
        defines = "".join(f"#define {name} {value}\n" for name, value in values.items() if name in body)
        text = defines + HANDOUT.replace("  // Your work goes here.\n", body)
        return Template(text).substitute({key: self.pick(*names.split()) for key, names in NAMES.items()})
