package dev.exegete.isa.powerpc;

import dev.exegete.isa.risc.Rules;
import dev.exegete.measurement.Reason;
import java.util.Set;

/** Which opcodes a POWER core has, which LLVM's disassembler does not check, and which a program may run. */
final class PpcRules {
    private static final String EMBEDDED =
            "E[FV][A-Z]+|BRINC|SPE.*|[DI]CCCI|DCBA|ICBLC|ICBLQ|ICBTLS|MBAR|MSYNC|M[FT](DCR|PMR|SR|SRIN)|RF(CI|DI|MCI|I)|WRTEEI?|TLB(IVAX|LD|LI|RE2?|WE2?|SX.*|ILX|IA)|.*EPX?|ATTN";

    private static final String POWER9 =
            "ADDEX8?|ADDPCIS|CMP(EQB|RB8?)|CNTTZ[DW]8?(_rec)?|CP_.*|DARN|DTSTSFIQ?|EXTSWSLI.*|(L|ST)[DW]AT|LDAT|MADD(HDU?|LD8?)|MCRXRX|MFFS(C.*|L)|MFVSRLD|MOD[SU][DW]"
                    + "|MTVSR(DD|WS)|SETB8?|SCV|STOP|MSGSYNC|SLB(IEG|SYNC)|WAIT|BCD(?!ADD|SUB).*|(L|ST)X(SD|SSP|SI[BH]Z?Xv?|V|VB16X|VH8X|VLL?|VX|VWSX)"
                    + "|V(ABSDU.|BPERMD|C[LT]ZLSBB|CTZ[BHWD]|CMPNE.*|EXTRACT(U.|D)|EXTS[BHW]2.*|EXTU.[LR]X|INSERT.|MSUMUDM|MUL10.*|NEG.|PERMR|PRTYB.|RL[DW](MI|NM)|S[LR]V)"
                    + "|XS.*(QP|HP).*|XS(CMP(EQ|G[ET]|EXP)|M(AX|IN)[CJ])DP|XVCV(HPSP|SPHP)|X[SV](IEXP|XEXP|XSIG|TSTDC)..|XX(BR.|EXTRACTUW|INSERTW|PERMR?|SPLTIB)";

    private static final String POWER10 =
            "BR[DHW]8?|CFUGED|CNT[LT]ZDM|P(DEP|EXT)D|DC(FFIX|TFIX)QQ|SETN?BCR?8?|SYNCP10|WAITP10|(L|ST)XV(R[BHWD]X|PX?)|LXVKQ|MTVSR([BHWDQ]M|BMI)"
                    + "|P(ADDI|L|ST).*|V(CFUGED|CLR[LR]B|C[LT]ZDM|CMP(EQU|GT[SU]|[SU])Q.*|CNTMB.|DIV.*|MOD.*|EXPAND.*|EXTD.*|EXTRACT.M|EXTSD2Q|GNB|INS(?!ERT).*|MSUMCUD|MUL[EO][SU]D|MULH.*|MULLD|PDEPD|PEXTD|RLQ.*|S[LR]DBI|S(L|R|RA)Q|STRI.*)"
                    + "|XS(CMP(EQ|G[ET])|M(AX|IN)C)QP|XSCV(QP[SU]QZ|[SU]QQP)|XVCV(BF16SPN|SPBF16)|XVTLSBB|XX(BLENDV.|EVAL|GENPCV.M|PERMX|SPLTI(32DX|DP|W))";

    private static final String FUTURE =
            "DM[A-Z].*(?<!DMUL|DMULQ|_rec)|.*GER[X\\d]*S?W.*|XX.*ACCZ?W|(L|ST)XV(P?RLL?|PB32X)|SUBFUS.*|MTLPL8?|PADDIS8?|PTESYNCIO"
                    + "|XV((ADD|SUB|MUL)U[HW]M|MULH..|RLW)|XS.*UQM|XX(AES|GFMUL|MULMUL|SSUM).*|VU(CMPR|PK(INT|.SNTOB)).*";

    private PpcRules() {}

    static Rules of(Set<String> features) {
        return new Rules(features)
                .skip(
                        Reason.PSEUDO,
                        "a compiler placeholder for a symbol that the linker fills in",
                        "(?!ICB).*TLS(_|_32)?|.*(only)?(?<!no)pc")
                .skip(Reason.PSEUDO, "a compiler placeholder with no encoding", "ATOMIC_.*|GETtls.*|CTRL_DEP")
                .skip(Reason.CONTROL_TRANSFER, "a branch, whose cost is that of its prediction", "gBC.*|RFEBB")
                .needs("booke", EMBEDDED)
                .needs("isa-future-instructions", FUTURE)
                .needs("mma", ".*GER.*|XX(M[FT]ACC|SETACCZ)")
                .needs("isa-v31-instructions", POWER10)
                .needs("isa-v30-instructions", POWER9)
                .needs("htm", "T(ABORT.*|BEGIN|CHECK|END|SR|RECHKPT|RECLAIM)")
                .skip(Reason.OTHER_MODE, "it does not exist in little-endian mode", "(L|ST)(MW|SWI)")
                .traps("TRAP|SCV?|WAIT(P10)?|NAP|STOP|HASHCHKP?8?")
                .privileged(
                        "H?RFID|M[FT]MSRD?|MSGSYNC|SLB.*|TLB.*|DCBI|.*CIX|HASHSTP8?|CLRBHRB|MFBHRBE|CP_(COPY|PASTE).*|T(ABORT.*|BEGIN|CHECK|END|SR|RECHKPT|RECLAIM)")
                // XER, the time base, and the field of the FPSCR that holds only the rounding mode.
                .immediates("M[FT]SPR8?", 1)
                .immediates("MFTB", 268)
                .immediates("MTFSFI.*", 7, 0)
                .immediates("MTFSB[01]", 31)
                .immediates("HASH.*", -8)
                .immediates("SYNC.*|DENBCD.*|ADDEX8?|XSRQP.*|XXGENPCV.M", 0)
                .immediates("DARN", 1)
                .immediates("LXVKQ", 1);
    }
}
