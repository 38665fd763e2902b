; Assembly listing for method Mixer:Half(double[],int):double (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX on Unix
; FullOpts code
; optimized code
; rbp based frame
; fully interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       mov      rbp, rsp

G_M000_IG02:                ;; offset=0x0004
       vxorps   xmm0, xmm0, xmm0
       xor      eax, eax
       test     esi, esi
       jle      SHORT G_M000_IG05

G_M000_IG03:                ;; offset=0x000E
       test     rdi, rdi
       je       SHORT G_M000_IG06
       cmp      dword ptr [rdi+0x08], esi
       jl       SHORT G_M000_IG06
       vmovsd   xmm1, qword ptr [reloc @RWD00]
       add      rdi, 16
       align    [0 bytes for IG04]

G_M000_IG04:                ;; offset=0x0024
       vmulsd   xmm0, xmm0, xmm1
       vaddsd   xmm0, xmm0, qword ptr [rdi]
       add      rdi, 8
       dec      esi
       jne      SHORT G_M000_IG04

G_M000_IG05:                ;; offset=0x0034
       pop      rbp
       ret

G_M000_IG06:                ;; offset=0x0036
       cmp      eax, dword ptr [rdi+0x08]
       jae      SHORT G_M000_IG07
       mov      ecx, eax
       vmovsd   xmm1, qword ptr [reloc @RWD00]
       vmulsd   xmm0, xmm0, xmm1
       vaddsd   xmm0, xmm0, qword ptr [rdi+8*rcx+0x10]
       inc      eax
       cmp      eax, esi
       jl       SHORT G_M000_IG06
       jmp      SHORT G_M000_IG05

G_M000_IG07:                ;; offset=0x0057
       call     CORINFO_HELP_RNGCHKFAIL
       int3

RWD00  	dq	3FD7AE147AE147AEh	;         0.37

; Total bytes of code 93

