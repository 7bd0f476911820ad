# The functions of <spim.h>. Most have their arguments and result where o32 has them already.

	.section .text.print_int,"ax",@progbits
	.globl	print_int
	.ent	print_int
print_int:
	li	$v0, 1
	syscall
	jr	$ra
	.end	print_int

	.section .text.print_float,"ax",@progbits
	.globl	print_float
	.ent	print_float
print_float:
	li	$v0, 2
	syscall
	jr	$ra
	.end	print_float

	.section .text.print_double,"ax",@progbits
	.globl	print_double
	.ent	print_double
print_double:
	li	$v0, 3
	syscall
	jr	$ra
	.end	print_double

	.section .text.print_string,"ax",@progbits
	.globl	print_string
	.ent	print_string
print_string:
	li	$v0, 4
	syscall
	jr	$ra
	.end	print_string

	.section .text.read_int,"ax",@progbits
	.globl	read_int
	.ent	read_int
read_int:
	li	$v0, 5
	syscall
	jr	$ra
	.end	read_int

	.section .text.read_float,"ax",@progbits
	.globl	read_float
	.ent	read_float
read_float:
	li	$v0, 6
	syscall
	jr	$ra
	.end	read_float

	.section .text.read_double,"ax",@progbits
	.globl	read_double
	.ent	read_double
read_double:
	li	$v0, 7
	syscall
	jr	$ra
	.end	read_double

	.section .text.read_string,"ax",@progbits
	.globl	read_string
	.ent	read_string
read_string:
	li	$v0, 8
	syscall
	jr	$ra
	.end	read_string

	.section .text.spim_sbrk,"ax",@progbits
	.globl	spim_sbrk
	.ent	spim_sbrk
spim_sbrk:
	li	$v0, 9
	syscall
	jr	$ra
	.end	spim_sbrk

	.section .text.spim_exit,"ax",@progbits
	.globl	spim_exit
	.ent	spim_exit
spim_exit:
	li	$v0, 10
	syscall
	.end	spim_exit

	.section .text.print_char,"ax",@progbits
	.globl	print_char
	.ent	print_char
print_char:
	li	$v0, 11
	syscall
	jr	$ra
	.end	print_char

	.section .text.read_char,"ax",@progbits
	.globl	read_char
	.ent	read_char
read_char:
	li	$v0, 12
	syscall
	jr	$ra
	.end	read_char

	.section .text.spim_open,"ax",@progbits
	.globl	spim_open
	.ent	spim_open
spim_open:
	li	$v0, 13
	syscall
	jr	$ra
	.end	spim_open

	.section .text.spim_read,"ax",@progbits
	.globl	spim_read
	.ent	spim_read
spim_read:
	li	$v0, 14
	syscall
	jr	$ra
	.end	spim_read

	.section .text.spim_write,"ax",@progbits
	.globl	spim_write
	.ent	spim_write
spim_write:
	li	$v0, 15
	syscall
	jr	$ra
	.end	spim_write

	.section .text.spim_close,"ax",@progbits
	.globl	spim_close
	.ent	spim_close
spim_close:
	li	$v0, 16
	syscall
	jr	$ra
	.end	spim_close

	.section .text.spim_exit2,"ax",@progbits
	.globl	spim_exit2
	.ent	spim_exit2
spim_exit2:
	li	$v0, 17
	syscall
	.end	spim_exit2

	.section .text.mars_time,"ax",@progbits
	.globl	mars_time
	.ent	mars_time
mars_time:
	li	$v0, 30
	syscall
	move	$v0, $a0
	move	$v1, $a1
	jr	$ra
	.end	mars_time

	.section .text.mars_sleep,"ax",@progbits
	.globl	mars_sleep
	.ent	mars_sleep
mars_sleep:
	li	$v0, 32
	syscall
	jr	$ra
	.end	mars_sleep

	.section .text.print_hex,"ax",@progbits
	.globl	print_hex
	.ent	print_hex
print_hex:
	li	$v0, 34
	syscall
	jr	$ra
	.end	print_hex

	.section .text.print_binary,"ax",@progbits
	.globl	print_binary
	.ent	print_binary
print_binary:
	li	$v0, 35
	syscall
	jr	$ra
	.end	print_binary

	.section .text.print_unsigned,"ax",@progbits
	.globl	print_unsigned
	.ent	print_unsigned
print_unsigned:
	li	$v0, 36
	syscall
	jr	$ra
	.end	print_unsigned

	.section .text.mars_seed,"ax",@progbits
	.globl	mars_seed
	.ent	mars_seed
mars_seed:
	li	$v0, 40
	syscall
	jr	$ra
	.end	mars_seed

	.section .text.mars_random,"ax",@progbits
	.globl	mars_random
	.ent	mars_random
mars_random:
	li	$v0, 41
	syscall
	move	$v0, $a0
	jr	$ra
	.end	mars_random

	.section .text.mars_random_below,"ax",@progbits
	.globl	mars_random_below
	.ent	mars_random_below
mars_random_below:
	li	$v0, 42
	syscall
	move	$v0, $a0
	jr	$ra
	.end	mars_random_below

	.section .text.mars_random_float,"ax",@progbits
	.globl	mars_random_float
	.ent	mars_random_float
mars_random_float:
	li	$v0, 43
	syscall
	jr	$ra
	.end	mars_random_float

	.section .text.mars_random_double,"ax",@progbits
	.globl	mars_random_double
	.ent	mars_random_double
mars_random_double:
	li	$v0, 44
	syscall
	jr	$ra
	.end	mars_random_double
