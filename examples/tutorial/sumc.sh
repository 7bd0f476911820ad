#!/bin/sh
# A student's compiler for sums such as `1 + 2 + 3`. Its mistake: it reads a `-` as a `+`.
{
    echo 'main: li $a0, 0'
    sed 's/#.*//' "$1" | tr -cs '0-9' '\n' | sed '/^$/d; s/.*/addi $a0, $a0, &/'
    printf '%s\n' 'li $v0, 1' 'syscall' 'li $a0, 10' 'li $v0, 11' 'syscall' 'jr $ra'
} > "$2"
