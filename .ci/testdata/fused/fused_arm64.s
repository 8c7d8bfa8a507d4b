#include "textflag.h"

TEXT ·Vector(SB), NOSPLIT, $0-0
	WORD $0x4e22cc20 // fmla v0.4s, v1.4s, v2.4s
	RET
