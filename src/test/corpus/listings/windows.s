	.def	@feat.00;
	.globl	@feat.00
.set @feat.00, 0
	.def	scale; .scl 2; .type 32; .endef
	.section	.rdata,"dr",discard,__real@3fd0000000000000
__real@3fd0000000000000:
	.quad	0x3fd0000000000000
	.text
scale:
.seh_proc scale
.LBB0_1:
	mulsd	__real@3fd0000000000000(%rip), %xmm0
	decq	%rcx
	jne	.LBB0_1
	retq
	.seh_endproc
	.lcomm	other,4,4
