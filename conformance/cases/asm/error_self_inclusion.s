	.include "error_self_inclusion.s" # test: error
