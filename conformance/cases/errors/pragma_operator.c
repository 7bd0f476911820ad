_Pragma(once) /* test: error */ // takes one string
