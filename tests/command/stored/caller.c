/* Release 0.1.0 made the other files here from this one and from the two beside it:
   `build -c` made each object, `build` made `mixed` from all three, and it made `alone` from twice.s. */
int puts(const char *), twice(int), next(void);
int main(void) { puts("stored"); return twice(next()); }
