"""How long a step back takes in `mipskit debug` after a long run, and how much memory the debugger needs.

Each program runs under all checks to a limit on instructions, which is a billion unless the first argument says
otherwise. Then it takes some steps back by instruction and by line, each timed from the command to the next prompt.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MIPSKIT: str = os.environ.get("MIPSKIT", str(Path(__file__).resolve().parents[1] / "target" / "release" / "mipskit"))
PROMPT: bytes = b"(mipskit) "
STEPS: int = 10
MAX_MILLISECONDS: int = 50
MAX_MEBIBYTES: int = 512

PROGRAMS: dict[str, str] = {
    "calls": """
int fib(int n) {
    if (n < 2)
        return n;
    return fib(n - 1) + fib(n - 2);
}
int main(void) { return fib(46); }
""",
    "stores all over 64 MiB": """
unsigned table[1 << 24];
int main(void) {
    for (unsigned x = 1;; x = x * 1664525 + 1013904223)
        table[x >> 8] += x;
}
""",
    "100,000 blocks of malloc": """
#include <stdlib.h>
int *blocks[100000];
int main(void) {
    for (unsigned i = 0;; i++) {
        int **block = &blocks[i * 7919 % 100000];
        free(*block);
        *block = malloc(8 + i % 56);
        **block = i;
    }
}
""",
    "recursion 200,000 deep": """
int sum(int n) {
    if (n == 0)
        return 0;
    int rest = sum(n - 1);
    return rest + n;
}
int main(void) {
    for (;;)
        sum(200000);
}
""",
    "a tree of 24 MiB": """
#include <stdlib.h>
struct node { struct node *left, *right; int data[3]; };
struct node *build(int depth) {
    struct node *node = malloc(sizeof *node);
    node->left = depth ? build(depth - 1) : NULL;
    node->right = depth ? build(depth - 1) : NULL;
    return node;
}
int main(void) {
    struct node *root = build(19);
    for (unsigned x = 1;; x = x * 1664525 + 1013904223) {
        struct node *node = root;
        for (unsigned path = x >> 8; node->left; path >>= 1)
            node = path & 1 ? node->left : node->right;
        node->data[0]++;
    }
}
""",
    "formatting in the library": """
#include <stdio.h>
int main(void) {
    char line[100];
    for (int i = 0;; i++)
        sprintf(line, "%d %s %.3f", i, "and", i / 7.0);
}
""",
}


def milliseconds_for(debugger: subprocess.Popen[bytes], command: str) -> float:
    """Gives a command, and waits for the next prompt."""
    assert debugger.stdin is not None and debugger.stdout is not None
    start = time.perf_counter()
    debugger.stdin.write(command.encode())
    said = b""
    while not said.endswith(PROMPT):
        piece = os.read(debugger.stdout.fileno(), 1 << 16)
        if not piece:
            sys.exit(f"the debugger has ended after `{command.strip()}`: {said.decode()}")
        said += piece
    return 1000 * (time.perf_counter() - start)


def measure(name: str, source: Path, instructions: int) -> bool:
    """Prints a row, and tells whether its figures are within the bounds."""
    command = [MIPSKIT, "debug", str(source), "--max-instructions", str(instructions)]
    debugger = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
    )
    assert debugger.stdin is not None
    milliseconds_for(debugger, "")
    seconds = milliseconds_for(debugger, "continue\n") / 1000
    slowest = [max(milliseconds_for(debugger, step) for _ in range(STEPS)) for step in ["backi\n", "back\n"]]
    debugger.stdin.close()
    mebibytes = os.wait4(debugger.pid, 0)[2].ru_maxrss / 1024
    print(f"{name:<26} {seconds:>8.1f} s {slowest[0]:>9.1f} ms {slowest[1]:>9.1f} ms {mebibytes:>7.0f} MiB", flush=True)
    return max(slowest) < MAX_MILLISECONDS and mebibytes < MAX_MEBIBYTES


def main() -> None:
    instructions = int(sys.argv[1]) if len(sys.argv) > 1 else 10**9
    print(f"{'program':<26} {'continue':>10} {'worst backi':>12} {'worst back':>12} {'memory':>11}")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "program.c"
        results = []
        for name, text in PROGRAMS.items():
            source.write_text(text)
            results.append(measure(name, source, instructions))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
