# `break` needs no code, and with no handler it stops the program.
main: break # test: fault trap
