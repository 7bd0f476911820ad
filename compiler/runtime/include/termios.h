/* The settings of a terminal, from POSIX. No descriptor here is a terminal, so the functions fail. */
#ifndef _TERMIOS_H
#define _TERMIOS_H

typedef unsigned tcflag_t, speed_t;
typedef unsigned char cc_t;

#define NCCS 32

struct termios {
    tcflag_t c_iflag, c_oflag, c_cflag, c_lflag;
    cc_t c_line, c_cc[NCCS];
};

#define IGNBRK 01
#define BRKINT 02
#define PARMRK 010
#define INPCK 020
#define ISTRIP 040
#define INLCR 0100
#define IGNCR 0200
#define ICRNL 0400
#define IXON 02000
#define OPOST 01
#define ONLCR 04
#define CSIZE 060
#define CS8 060
#define PARENB 0400
#define ISIG 01
#define ICANON 02
#define ECHO 010
#define ECHOE 020
#define ECHOK 040
#define ECHONL 0100
#define IEXTEN 0400
#define VMIN 4
#define VTIME 5
#define TCSANOW 0x540e
#define TCSADRAIN 0x540f
#define TCSAFLUSH 0x5410

#define TCIFLUSH 0
#define TCOFLUSH 1
#define TCIOFLUSH 2

int tcdrain(int), tcflush(int, int);
int tcgetattr(int, struct termios *), tcsetattr(int, int, const struct termios *);

#endif
