#ifdef DEBUG /* test: error */ // has no `#endif`
int debugging;
