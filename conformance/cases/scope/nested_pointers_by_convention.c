// Every stub of the pool is entered by o32, whatever the program's own convention.
// test: flags --convention ../calls/unusual.toml
static int apply(int (*volatile function)(int), int value) { return function(value); }

int main(void) {
    int factor = 5;
    int add(int value) { return value + factor; }
    int multiply(int value) { return value * factor; }
    return apply(add, 2) + apply(multiply, 2) != 17;
}
