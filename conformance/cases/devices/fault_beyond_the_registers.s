# Only in MARS is the rest of the devices' page memory.
main:	sw $zero, 0xffff0040 # test: fault unmapped
