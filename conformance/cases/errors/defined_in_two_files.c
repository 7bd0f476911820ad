// test: with defines_count.c
int count = 1; /* test: error */ // defined in two files
