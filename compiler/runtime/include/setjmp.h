/* Nonlocal jumps (C11 7.13). */
#ifndef _SETJMP_H
#define _SETJMP_H

/* The buffer is as large as glibc's, so that objects built with this header can be linked with glibc. */
typedef struct __jmp_buf_tag { double __saved[30]; } jmp_buf[1], sigjmp_buf[1];

int setjmp(jmp_buf) __attribute__((__returns_twice__));
int _setjmp(jmp_buf) __attribute__((__returns_twice__));
_Noreturn void longjmp(jmp_buf, int);
_Noreturn void _longjmp(jmp_buf, int);

/* From POSIX. These can also save and restore which signals are blocked. */
int __sigsetjmp(sigjmp_buf, int) __attribute__((__returns_twice__));
#define sigsetjmp(place, saves_mask) __sigsetjmp(place, saves_mask)
_Noreturn void siglongjmp(sigjmp_buf, int);

#endif
