/* POSIX's types. */
#ifndef _SYS_TYPES_H
#define _SYS_TYPES_H

#include <bits/byte_order.h>
#include <bits/types.h>

typedef unsigned char u_char, u_int8_t;
typedef unsigned short u_short, u_int16_t;
typedef unsigned u_int, u_int32_t;
typedef unsigned long u_long;
typedef unsigned long long u_int64_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
__attribute__((__mipskit_replaceable__)) typedef unsigned short ushort;
__attribute__((__mipskit_replaceable__)) typedef unsigned uint;
__attribute__((__mipskit_replaceable__)) typedef unsigned long ulong;
__attribute__((__mipskit_replaceable__)) typedef char *caddr_t;

#endif
