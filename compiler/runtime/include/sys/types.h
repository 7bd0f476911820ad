/* POSIX's types. */
#ifndef _SYS_TYPES_H
#define _SYS_TYPES_H

typedef unsigned size_t, mode_t, useconds_t;
typedef int ssize_t, pid_t, clockid_t;
typedef long off_t, time_t, clock_t, suseconds_t;
typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, u_int16_t;
typedef unsigned u_int, u_int32_t;
typedef unsigned long u_long;
typedef unsigned long long u_int64_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;

#endif
