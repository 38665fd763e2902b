; Written in the form of MSVC's /FAs.
include listing.inc
INCLUDELIB LIBCMT
PUBLIC	?total@@3_JA					; total
_BSS	SEGMENT
?total@@3_JA DQ	01H DUP (?)				; total
_BSS	ENDS
PUBLIC	__real@3fd0000000000000
pdata	SEGMENT
$pdata$decay DD	imagerel $LN9
	DD	imagerel $LN9+45
pdata	ENDS
CONST	SEGMENT
__real@3fd0000000000000 DQ 03fd0000000000000r	; 0.25
$SG1 DB	'a; b, ''c''', 0aH, 00H
CONST	ENDS
; Function compile flags: /Ogtpy
_TEXT	SEGMENT
x$ = 8
n$ = 16
decay	PROC						; COMDAT
; 3    : 	while (--n) x *= 0.25;
$LN9:
	mov	QWORD PTR n$[rsp], rdx
	lea	rcx, OFFSET FLAT:$SG1
	npad	4
$LL2@decay:
	mulsd	xmm0, QWORD PTR __real@3fd0000000000000
	sub	QWORD PTR n$[rsp], 1
	jne	SHORT $LL2@decay
	ret	0
decay	ENDP
_TEXT	ENDS
_TEXT	SEGMENT
n$ = 8
?count@@YAXH@Z PROC					; count, COMDAT
$LL2@count:
  00000	48 81 05 00 00
	00 00 ff 00 00
	00		 add	 QWORD PTR ?total@@3_JA, 0ffH
  0000b	ff 4c 24 08	 dec	 DWORD PTR n$[rsp]
  0000f	75 ef		 jne	 SHORT $LL2@count
  00011	c3		 ret	 0
?count@@YAXH@Z ENDP					; count
_TEXT	ENDS
END
