/* Structures, unions and enumerations (C11 6.7.2). */
struct twice { int a; };
struct twice { int a; }; /* test: error */ // defined twice
union twice *kind; /* test: error */ // already names `struct twice`
enum twice other; /* test: error */ // already names `struct twice`
struct nested { struct nested { int a; } *inner; }; /* test: error */ // defined twice
struct itself { struct itself inner; }; /* test: error */ // incomplete type
struct function { int f(void); }; /* test: error */ // cannot be a function
struct same { int a; char a; }; /* test: error */ // two members are called `a`
struct lent { int a; union { int a; }; }; /* test: error */ // two members are called `a`
struct early { int n, a[], b; }; /* test: error */ // must be the last member
struct alone { int a[]; }; /* test: error */ // must follow other members
union open { int n, a[]; }; /* test: error */ // must follow other members
struct huge { char a[0x70000000], b[0x70000000]; }; /* test: error */ // larger than
struct real { float f : 3; }; /* test: error */ // must have an integer type
struct wide { char c : 9; }; /* test: error */ // from 1 to 8
struct truth { _Bool b : 2; }; /* test: error */ // from 1 to 1
struct zero { int z : 0; }; /* test: error */ // from 1 to 32
struct minus { int : -1; }; /* test: error */ // from 0 to 32
struct aligned { _Alignas(4) int b : 1; }; /* test: error */ // cannot have `_Alignas`
enum colour { RED };
enum colour { GREEN }; /* test: error */ // defined twice
enum empty {}; /* test: error */ // at least one name
enum real_value { HALF = 0.5 }; /* test: error */ // must be an integer
enum overflow { LAST = 0x7fffffff, BEYOND }; /* test: error */ // too large
enum spread { LOW = -1, HIGH = 0xffffffffffffffff }; /* test: error */ // no integer type holds
