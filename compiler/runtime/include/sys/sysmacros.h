/* The two parts of a device's number, from BSD. The encoding is that of Linux. */
#ifndef _SYS_SYSMACROS_H
#define _SYS_SYSMACROS_H

#define major(device) ((unsigned)(device) >> 8 & 0xfff)
#define minor(device) (((unsigned)(device) & 0xff) | ((unsigned)(device) >> 12 & 0xfff00))
#define makedev(major, minor) ((unsigned long long)(major) << 8 | ((minor) & 0xff) | ((minor) & ~0xffULL) << 12)

#endif
