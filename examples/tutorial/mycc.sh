#!/bin/sh
# Stands in for a student's C compiler. Its mistake: it divides signed numbers with the unsigned instruction.
mipskit build -S --backend accumulator --convention o32 "$1" | sed 's/\([[:space:]]\)div\([[:space:]]\)/\1divu\2/' > "$2"
