/* Memory that lasts until the calling function returns. */
#ifndef _ALLOCA_H
#define _ALLOCA_H

typedef unsigned size_t;

#define alloca(size) __builtin_alloca(size)

#endif
