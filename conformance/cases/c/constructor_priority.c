/* Priorities order the constructors and destructors of all files together. */
// test: with constructor_priority_other.c
#include <stdio.h>

__attribute__((constructor)) static void last(void) { puts("constructor without a priority"); }
__attribute__((constructor(300))) static void third(void) { puts("constructor 300"); }
__attribute__((destructor(300))) static void undo_third(void) { puts("destructor 300"); }
__attribute__((destructor)) static void undo_last(void) { puts("destructor without a priority"); }

int main(void) { puts("main"); }
