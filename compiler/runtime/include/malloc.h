/* An old home of malloc. */
#ifndef _MALLOC_H
#define _MALLOC_H

#include <stdlib.h>

#endif
