	.section	__TEXT,__text,regular,pure_instructions
	.build_version macos, 14, 0
_first:                                 ; @first
Lloh0:
	adrp	x9, _total@PAGE
LBB0_1:                                 ; =>This Inner Loop Header: Depth=1
	ldr	x8, [x9, _total@PAGEOFF]
	subs	x0, x0, x8
	b.ne	LBB0_1
	ret
	.loh AdrpAdd	Lloh0, Lloh0
_second:                                ; @second
LBB1_1:
	fadd.2d	v0, v0, v1
	cbnz	x0, LBB1_1
	ret
.zerofill __DATA,__common,_total,8,3
.subsections_via_symbols
