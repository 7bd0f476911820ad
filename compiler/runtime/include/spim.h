/* The system calls of SPIM and MARS, by their numbers in $v0. They work with either target in mipskit. */
#ifndef _SPIM_H
#define _SPIM_H

void print_int(int value);                                  /* 1 */
void print_float(float value);                              /* 2 */
void print_double(double value);                            /* 3 */
void print_string(const char *text);                        /* 4 */
int read_int(void);                                         /* 5 */
float read_float(void);                                     /* 6 */
double read_double(void);                                   /* 7 */
void read_string(char *buffer, int size);                   /* 8 */
void *spim_sbrk(int bytes);                                 /* 9 */
_Noreturn void spim_exit(void);                             /* 10 */
void print_char(int c);                                     /* 11 */
int read_char(void);                                        /* 12 */
int spim_open(const char *name, int flags, int mode);       /* 13 */
int spim_read(int descriptor, void *buffer, int count);     /* 14 */
int spim_write(int descriptor, const void *bytes, int count); /* 15 */
void spim_close(int descriptor);                            /* 16 */
_Noreturn void spim_exit2(int status);                      /* 17 */

/* MARS has these too, and SPIM does not. */
long long mars_time(void);                                  /* 30, in milliseconds */
void mars_sleep(int milliseconds);                          /* 32 */
void print_hex(int value);                                  /* 34 */
void print_binary(int value);                               /* 35 */
void print_unsigned(unsigned value);                        /* 36 */
void mars_seed(int stream, int seed);                       /* 40 */
int mars_random(int stream);                                /* 41 */
int mars_random_below(int stream, int limit);               /* 42 */
float mars_random_float(int stream);                        /* 43 */
double mars_random_double(int stream);                      /* 44 */

#endif
