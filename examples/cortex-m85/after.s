@ The same with Helium, eight elements at a time.
@ int64_t dot(const int16_t *a, const int16_t *b, size_t n), for n > 0 and a multiple of 8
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
    vldrh.u16    q0, [r0], #16
    vldrh.u16    q1, [r1], #16
    vmlaldava.s16 r4, r5, q0, q1
    subs    r2, r2, #8
    bne     .Lloop
# LLVM-MCA-END
    mov     r0, r4
    mov     r1, r5
    pop     {r4, r5, pc}
