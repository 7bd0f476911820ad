int x;
/* test: error */ /* // this comment is never closed
int y;
