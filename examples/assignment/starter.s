# Write two functions and a main program.
#
#   sum(numbers, count)    returns the sum of an array of words.
#   capitalise(text)       turns a-z in a string into A-Z, and returns how many letters it changed.
#   main                   reads a count and that many numbers (at most 100), and prints "Sum: " and their sum.

        .text
main:
        li    $v0, 10
        syscall

sum:
        jr    $ra

capitalise:
        jr    $ra
