#include <stdio.h>

__attribute__((constructor(1000))) static void fourth(void) { puts("constructor 1000"); }
__attribute__((constructor(101))) static void first(void) { puts("constructor 101"); }
__attribute__((destructor(101))) static void undo_first(void) { puts("destructor 101"); }
