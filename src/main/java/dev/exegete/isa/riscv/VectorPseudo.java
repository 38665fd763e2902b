package dev.exegete.isa.riscv;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of LLVM's vector pseudos, which is a real opcode at one LMUL. Its name says the rest, as in
 * {@code PseudoVFADD_VFPR32_M2_E32_MASK}.
 *
 * @param real the name of the opcode that it stands for
 * @param eighths LMUL, in eighths of a register
 * @param widths the element widths that the name allows
 * @param tied whether the destination is also the first source
 */
record VectorPseudo(String name, String real, int eighths, List<Integer> widths, boolean masked, boolean tied) {
    private static final Pattern NAME = Pattern.compile(
            "Pseudo(V(?!C_|SET|SPILL|RELOAD)\\w+?)(?:_(MF?\\d|B\\d+)(?:_E(\\d+))?(?:_(MF?\\d))?)?(_MASK)?(_TIED)?");
    private static final Pattern SCALAR = Pattern.compile("FPR(\\d+)");
    private static final Pattern MEMORY = Pattern.compile("V[LS]\\w*?E(I?)(\\d+)(FF)?_V");
    private static final Pattern CHANGES_WIDTH = Pattern.compile("VF?W.*|VN(SR|CLIP).*|VFNCVT.*");
    private static final Pattern EXTENDS = Pattern.compile("V[SZ]EXT_VF(\\d)");
    private static final Pattern GROUPED = Pattern.compile("V(AES|GHSH|GMUL|SHA2|SM[34]).*");

    static Optional<VectorPseudo> of(String name) {
        Matcher parts = NAME.matcher(name);
        if (!name.startsWith("PseudoV") || !parts.matches()) {
            return Optional.empty();
        }
        Matcher scalar = SCALAR.matcher(parts.group(1));
        String real = scalar.replaceFirst("F");
        String size = Objects.requireNonNullElse(parts.group(2), "M1");
        Matcher memory = MEMORY.matcher(real);
        int eighths = eighths(size);
        List<Integer> widths = List.of(8, 16, 32, 64);
        if (memory.matches() && memory.group(1).isEmpty()) {
            widths = List.of(Integer.parseInt(memory.group(2)));
        } else if (memory.matches()) {
            // The first LMUL is that of the indices.
            eighths = eighths(parts.group(4));
            widths = List.of(Integer.parseInt(memory.group(2)) * eighths / eighths(size));
        } else if (parts.group(3) != null && parts.group(4) != null) {
            // LLVM has a gather for every LMUL of its 16-bit indices, though only one goes with each element width.
            int sew = Integer.parseInt(parts.group(3));
            widths = eighths(parts.group(4)) * sew == eighths * 16 ? List.of(sew) : List.of();
        } else if (size.startsWith("B")) {
            widths = List.of(8);
        } else if (parts.group(3) != null || scalar.reset().find()) {
            widths = List.of(Integer.parseInt(parts.group(3) != null ? parts.group(3) : scalar.group(1)));
        }
        return Optional.of(
                new VectorPseudo(name, real, eighths, widths, parts.group(5) != null, parts.group(6) != null));
    }

    /** A mask's size is given as SEW over LMUL, and it is run with bytes for elements. */
    private static int eighths(String size) {
        int number = Integer.parseInt(size.replaceAll("\\D", ""));
        if (size.startsWith("B")) {
            return 8 * VectorType.M1 / number;
        }
        return size.startsWith("MF") ? VectorType.M1 / number : VectorType.M1 * number;
    }

    boolean isFloat() {
        return real.matches("VM?F(?!IRST).*");
    }

    /** Whether it works on groups of four or eight elements, of which VL must be a multiple. */
    boolean isGrouped() {
        return GROUPED.matcher(real).matches();
    }

    /** The element widths at which a CPU with these features can run it. */
    List<Integer> legalWidths(Set<String> features) {
        return widths.stream().filter(sew -> isLegal(sew, features)).toList();
    }

    private boolean isLegal(int sew, Set<String> features) {
        int longest = features.contains("zve64x") ? 64 : 32;
        int wide = CHANGES_WIDTH.matcher(real).matches() ? 2 * sew : sew;
        Matcher extension = EXTENDS.matcher(real);
        if (wide > longest
                || sew * VectorType.M1 > longest * eighths
                || (extension.matches() && sew < 8 * Integer.parseInt(extension.group(1)))) {
            return false;
        }
        if (isGrouped()) {
            int group = (real.startsWith("VSM3") ? 8 : 4) * sew;
            return (sew == 32 || (sew == 64 && real.startsWith("VSHA2") && features.contains("zvknhb")))
                    && features.contains("zvl" + Math.max(32, group * VectorType.M1 / eighths) + "b");
        }
        if (real.matches("VCLMULH?_.*")) {
            return sew == 64;
        }
        if (real.matches("V(MULH|SMUL).*") && sew == 64) {
            return features.contains("v");
        }
        if (!isFloat() || real.contains("BF16")) {
            return true;
        }
        if (real.matches("VF[WN]CVT_F_F_.") && sew == 16) {
            return features.contains("zvfhmin");
        }
        // In a conversion, one side may hold integers.
        return (real.matches("VFWCVT_F_XU?_V|VFNCVT_(RTZ_)?XU?_F_W") || hasFloats(sew, features))
                && (real.matches("VFWCVT_(RTZ_)?XU?_F_V|VFNCVT_F_XU?_W") || hasFloats(wide, features));
    }

    private static boolean hasFloats(int bits, Set<String> features) {
        return bits >= 16 && features.contains(Map.of(16, "zvfh", 32, "zve32f").getOrDefault(bits, "zve64d"));
    }
}
