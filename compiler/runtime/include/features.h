/* Programs include this for glibc's macros that select features. Here every feature is always declared. */
