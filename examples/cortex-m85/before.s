@ The dot product of two arrays of 16-bit numbers, an element at a time.
@ int64_t dot(const int16_t *a, const int16_t *b, size_t n), for n > 0
    .syntax unified
    .thumb
    .global dot
    .type   dot, %function
dot:
    push    {r4, r5, lr}
    movs    r4, #0
    movs    r5, #0
# LLVM-MCA-BEGIN dot
.Lloop:
    ldrsh   r3, [r0], #2
    ldrsh   r12, [r1], #2
    smlalbb r4, r5, r3, r12
    subs    r2, r2, #1
    bne     .Lloop
# LLVM-MCA-END
    mov     r0, r4
    mov     r1, r5
    pop     {r4, r5, pc}
