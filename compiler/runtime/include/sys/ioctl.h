/* Requests to devices. No descriptor here is a terminal, so they fail. */
#ifndef _SYS_IOCTL_H
#define _SYS_IOCTL_H

struct winsize {
    unsigned short ws_row, ws_col, ws_xpixel, ws_ypixel;
};

#define TIOCGWINSZ 0x40087468
#define FIONREAD 0x467f
#define FIONBIO 0x667e

int ioctl(int, unsigned long, ...);

#endif
