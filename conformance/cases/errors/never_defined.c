static int helper(void);

int main(void) {
    return helper(); /* test: error */ // is never defined
}
