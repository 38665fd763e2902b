# A compiler's output, left as it is but for the two markers. The closing branch makes a pass one iteration.
	.intel_syntax noprefix
	.text
	.globl	scale
	.type	scale, @function
scale:
	.cfi_startproc
	xor	eax, eax
	.p2align 4
# LLVM-MCA-BEGIN scale
.L2:
	movups	xmm0, XMMWORD PTR [rsi+rax]
	mulps	xmm0, XMMWORD PTR .LC0[rip]
	movups	XMMWORD PTR [rdi+rax], xmm0
	add	rax, 16
	cmp	rax, rdx
	jne	.L2
# LLVM-MCA-END
	ret
	.cfi_endproc
	.size	scale, .-scale
	.section	.rodata.cst16,"aM",@progbits,16
	.align 16
.LC0:
	.float	0.5, 0.5, 0.5, 0.5
