@ A prediction needs no hardware. These are two ways to get the 128-bit product of r1:r0 and r3:r2 in r7:r6:r5:r4.
@ Run: exegete snippet examples/cortex-m85/multiply.s --mtriple thumbv8.1m.main --mcpu cortex-m85
.syntax unified

@ LLVM-MCA-BEGIN carries by hand
umull r4, r5, r0, r2
umull r6, r7, r1, r3
umull r8, r9, r0, r3
adds r5, r5, r8
adcs r6, r6, r9
adc r7, r7, #0
umull r8, r9, r1, r2
adds r5, r5, r8
adcs r6, r6, r9
adc r7, r7, #0
@ LLVM-MCA-END

@ LLVM-MCA-BEGIN umaal
umull r4, r5, r0, r2
movs r6, #0
movs r7, #0
umaal r5, r6, r0, r3
umaal r5, r7, r1, r2
umaal r6, r7, r1, r3
@ LLVM-MCA-END
