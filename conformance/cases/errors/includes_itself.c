#include "includes_itself.c" /* test: error */ // nested more than 200 deep
