package dev.exegete.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.analysis.Comparison;
import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.Quantity;
import dev.exegete.findings.Cause;
import dev.exegete.findings.Finding;
import dev.exegete.findings.Records;
import dev.exegete.findings.Report;
import dev.exegete.findings.Runs;
import dev.exegete.format.Json;
import dev.exegete.measurement.CycleEstimate;
import dev.exegete.measurement.OpcodeResult;
import dev.exegete.measurement.PortGroup;
import dev.exegete.measurement.PortUsage;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The page of an analysis. */
class PageTest extends InBrowser {
    private static final String HOSTILE = "</script><img src=x onerror=document.title='run'><!--";
    private static final String MEMORY = " RSI i_0x1 %noreg i_0x0 %noreg";
    private static final String HUNK = "def : WriteRes<WriteIMul64Reg, [Zn3Multiplier]> {\n  let Latency = 12;\n}";
    private static final String LONG_TITLE =
            "Multiplies of two registers take 12 cycles from either of their sources, not 3";

    private static Report small;

    /** With opcodes to search for, and with findings of each kind in place of its own. */
    private static Report varied;

    @BeforeAll
    static void analyse() {
        String first = Runs.HEADER
                + Runs.withPorts()
                + Runs.opcode(
                        "IMUL64rr RSI RSI RDI", 1, Runs.path("dst", 1, "dst", 0, Runs.exact(12, "imulq %rdi, %rsi")))
                + Runs.opcode("ADD64rr RSI RSI RDI", 0.25);
        small = Records.analysed(first);
        var share = Runs.trial(CycleEstimate.of(1, 0.9, 1.1, CycleEstimate.Kind.SPLIT, 3, "test"));
        Report all = Records.analysed(first
                + Runs.opcode("JCC_1 i_0x0 i_0x4", 0.5)
                + Runs.opcode("JMP_1 i_0x0", 0.5)
                + Runs.opcode("POPCNT32rr ESI EDI", 0.25, Runs.path("src", 1, "dst", 0, Runs.bound(0, 2)))
                + Runs.opcode("POPCNT64rr RSI RDI", 0.25, Runs.path("src", 1, "dst", 0, share))
                + Runs.opcode("POPCNT64rm RDI" + MEMORY, 0.33)
                + Runs.opcode(
                        "POPCNT16rm DI" + MEMORY,
                        0.33,
                        Runs.path("dst", 0, "dst", 0, Runs.exact(1)),
                        Runs.path("src", 1, "dst", 0, Runs.exact(5.02)))
                + onPorts("VPSLLDri XMM1 XMM2 i_0x1", "p12", "Zn3FPVShift01")
                + onPorts("VMOVMSKPDrr ESI XMM2", "p9", null));
        List<String> many = Collections.nCopies(300, "POPCNT16rm");
        varied = with(
                all,
                all.opcodes(),
                List.of(
                        finding(
                                1,
                                Cause.SCHED_WRITE,
                                LONG_TITLE,
                                2.5,
                                null,
                                behaviour(all, Quantity.LATENCY, List.of("IMUL64rr"))),
                        finding(
                                2,
                                Cause.PARAMETER,
                                "Loads are quicker",
                                0.75,
                                null,
                                behaviour(all, Quantity.LATENCY, many)),
                        finding(
                                3,
                                Cause.RESOURCE,
                                "Adders are fewer",
                                0.0,
                                null,
                                behaviour(all, Quantity.PORT, List.of("VADDPSrm"))),
                        finding(
                                4,
                                Cause.OPCODES,
                                "Branches are slower",
                                null,
                                "its hunk breaks a throughput",
                                behaviour(all, Quantity.INVERSE_THROUGHPUT, List.of("JCC_1")))));
    }

    private static String onPorts(String operands, String ports, @Nullable String resource) {
        List<PortUsage.Use> uses = List.of(new PortUsage.Use(1, PortGroup.named(ports), resource));
        var usage = new PortUsage(PortUsage.Source.INFERRED, 1.0, null, false, uses, List.of(), List.of(), List.of());
        return Runs.opcode(operands, List.<OpcodeResult.Throughput>of(), List.of(), List.of(usage));
    }

    private static Finding.Behaviour behaviour(Report report, Quantity quantity, List<String> opcodes) {
        Comparison worst = report.opcodes().stream()
                .filter(opcode -> opcode.name().equals(opcodes.getFirst()))
                .flatMap(opcode -> opcode.comparisons().stream())
                .filter(each -> each.subject().quantity() == quantity)
                .findFirst()
                .orElseThrow();
        return new Finding.Behaviour(opcodes, worst, List.of(opcodes.getFirst() + ": a doubt"));
    }

    private static Finding finding(
            int rank,
            Cause cause,
            String title,
            @Nullable Double gain,
            @Nullable String question,
            Finding.Behaviour wrong) {
        int id = wrong.worst().schedClass();
        boolean proven = question == null;
        return new Finding(
                rank,
                id,
                "label",
                1,
                null,
                false,
                List.of(wrong),
                List.of(),
                proven ? HUNK : "",
                cause,
                title,
                List.of(id),
                gain,
                null,
                proven ? rank : 0,
                proven ? "It replaces the WriteRes of WriteIMul64Reg." : null,
                question,
                List.of());
    }

    private static Report with(Report report, List<OpcodeReport> opcodes, List<Finding> findings) {
        return new Report(
                report.triple(),
                report.cpu(),
                report.llvm(),
                null,
                report.measuredOn(),
                List.of(),
                new Report.Blocks("blocks of two programs", 400, false, 21.5, 12.5),
                0,
                report.summary(),
                findings,
                List.of(),
                report.classes(),
                opcodes,
                report.portNames(),
                report.spellings());
    }

    private static void open(Report report) throws IOException {
        open(Page.of(report));
        one("#opcodes tbody tr");
    }

    /** Of what is shown now, which may be nothing. */
    private static List<String> shown(String selector) {
        Object texts = browser.executeScript(
                "return [...document.querySelectorAll(arguments[0])].filter((node) => node.checkVisibility())"
                        + ".map((node) => node.innerText.replace(/\\s+/g, ' ').trim())",
                selector);
        return ((List<?>) texts).stream().map(String.class::cast).toList();
    }

    private static List<String> listed() {
        return shown("#opcodes td:first-child a");
    }

    private static List<String> ranks() {
        return shown("li .rank");
    }

    private static List<String> search(String query) {
        browser.executeScript(
                "const box = document.getElementById('search'); box.value = arguments[0]; box.dispatchEvent(new Event('input'))",
                query);
        return listed();
    }

    private static void select(String id, String value) {
        one("#" + id + " option[value='" + value + "']").click();
    }

    @Test
    void theTableIsSearchedFilteredAndSorted() throws IOException {
        open(small);
        assertThat(texts("#summary .card:not(#blocks)").getFirst()).contains("50% of 2 fit", "1 match, 1 mismatch");
        assertThat(
                        browser.executeScript(
                                "const c = document.querySelector('canvas'); return c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some((v, i, d) => i % 4 == 0 && v > d[i + 2] + 100)"))
                .as("a red point")
                .isEqualTo(true);
        assertThat(listed()).containsExactly("ADD64rr", "IMUL64rr", "VADDPSrm", "VADDPSrr");
        one("#opcodes [name=latency]").click();
        assertThat(listed()).startsWith("VADDPSrm", "IMUL64rr");
        one("#opcodes [name=latency]").click();
        assertThat(listed()).startsWith("IMUL64rr", "VADDPSrm");
        one("#search").sendKeys("vadd");
        assertThat(listed()).containsExactly("VADDPSrm", "VADDPSrr");
        select("verdict", "mismatch");
        assertThat(listed()).containsExactly("VADDPSrm");
    }

    @Test
    void aLineOfAssemblyFindsItsOpcodeWhateverItsConditionAndRegisters() throws IOException {
        open(varied);
        Map.of(
                        "jne", "JCC_1",
                        "jg .LBB0_3", "JCC_1",
                        "jnz 1b", "JCC_1",
                        "popcnt rax, rbx", "POPCNT64rr",
                        "popcntl %r9d, %eax", "POPCNT32rr",
                        "popcnt r8, [rip + table]", "POPCNT64rm",
                        "POPCNT AX, WORD PTR fs:[rbx+8*rcx]", "POPCNT16rm",
                        "popcnt -8(%rsp,%rax,4), %r10", "POPCNT64rm")
                .forEach((line, opcode) -> assertThat(search(line)).as(line).containsExactly(opcode));
        assertThat(shown("#search-remark")).isEmpty();
        assertThat(search("popcnt xmm0, rax")).hasSize(4);
        assertThat(shown("#search-remark")).singleElement().asString().startsWith("No measured form of popcnt");
        assertThat(search("jnothing")).isEmpty();
    }

    @Test
    void findingsAreSearchedFilteredAndSortedWithOpenQuestionsApart() throws IOException {
        open(varied);
        assertThat(shown("#blocks")).singleElement().asString().contains("21.5% \u2192 12.5%", "400 blocks, not timed");
        assertThat(shown("#findings .gain")).containsExactly("gain 2.50", "gain 0.75", "gain 0.00");
        assertThat(shown("#questions .why")).containsExactly("its hunk breaks a throughput");
        select("order", "mends");
        assertThat(ranks()).containsExactly("3", "2", "1", "4");
        select("quantity", "latency");
        assertThat(ranks()).containsExactly("2", "1");
        select("cause", "sched-write");
        assertThat(ranks()).containsExactly("1");
        select("cause", "");
        select("quantity", "");
        Map.of("quicker loads", "2", "imul rax, rbx", "1", "jne", "4").forEach((query, rank) -> {
            search(query);
            assertThat(ranks()).as(query).containsExactly(rank);
        });
        search("");
        select("status", "questions");
        assertThat(ranks()).containsExactly("4");
        one("#questions a").click();
        assertThat(one("#question").getText()).isEqualTo("No proven hunk: its hunk breaks a throughput");
        assertThat(shown("#hunk, #patch")).isEmpty();
    }

    @Test
    void theViewOutlivesAPanelAndAReload() throws IOException {
        open(varied);
        search("popcnt");
        select("verdict", "match");
        select("cause", "parameter");
        one("#opcodes [name=opcode]").click();
        one("#opcodes [name=opcode]").click();
        List<String> before = listed();
        assertThat(before).containsExactly("POPCNT64rr", "POPCNT64rm", "POPCNT32rr");
        one("#findings a").click();
        one("#detail[open]");
        browser.navigate().refresh();
        one("#detail[open] .close").click();
        assertThat(listed()).isEqualTo(before);
        assertThat(Stream.of("#search", "#verdict", "#cause").map(id -> one(id).getDomProperty("value")))
                .containsExactly("popcnt", "match", "parameter");
        assertThat(browser.getCurrentUrl()).endsWith("#search=popcnt&verdict=match&cause=parameter&sort=-opcode");
    }

    @Test
    void aHunkIsCopiedAndSaysWhereItGoesAndHowToTakeItAsAPatch() throws IOException {
        open(varied);
        one("#findings li:nth-child(2) a").click();
        assertThat(one("#place").getText()).isEqualTo("It replaces the WriteRes of WriteIMul64Reg.");
        assertThat(shown("#patch code"))
                .containsExactly(
                        "exegete analyze FILE --patch DIR --finding 2", "exegete analyze FILE --patch DIR --top 2");
        assertThat(shown("#detail .doubts p")).containsExactly("POPCNT16rm: a doubt");
        assertThat(shown("#detail .names a")).hasSize(20);
        one("#detail .more summary").click();
        one("#detail .more a");
        assertThat(shown("#detail .names a")).hasSize(300);
        one("#detail .copy").click();
        browser.findElement(By.xpath("//button[.='Copied']"));
        browser.executeScript("document.querySelector('#detail > div').append(document.createElement('textarea'))");
        one("textarea").sendKeys(Keys.chord(Keys.CONTROL, "v"));
        assertThat(one("textarea").getDomProperty("value")).isEqualTo(HUNK);
    }

    @Test
    void aFindingLeadsToItsOpcodes() throws IOException {
        open(varied);
        one("#findings a").click();
        one("#detail .names a").click();
        assertThat(texts("#figures tbody tr").getFirst())
                .isEqualTo("latency dst \u2192 dst 12.00 11.99 to 12.01 3.00 mismatch");
        assertThat(one("#detail details[open] pre").getText()).isEqualTo("imulq %rdi, %rsi");
        assertThat(one("#command").getText()).isEqualTo("exegete measure IMUL64rr --paths --show-asm");
        assertThat(shown("#detail a")).containsExactly("Finding 1: " + LONG_TITLE);
        press(Keys.ESCAPE);
        assertThat(one("#detail:not([open])").isDisplayed()).isFalse();
    }

    @Test
    void eachColumnSaysWhatItHoldsAndEachMarkIsExplained() throws IOException {
        open(varied);
        assertThat(shown("#opcodes th")).doesNotHaveDuplicates().doesNotContain("model");
        search("POPCNT16rm");
        assertThat(shown("[data-title='latency'], [data-title='model latency'], .verdict"))
                .containsExactly("5.02", "5.00", "latency dst \u2192 dst: measured 1.00, model 5.00");
        search("popcnt");
        assertThat(shown("[data-title='latency']")).contains("~1.00", "\u2264 2.00");
        assertThat(shown(".terms dt")).contains("~", "\u2264", "possible");
        browser.findElement(By.linkText("POPCNT32rr")).click();
        assertThat(one(".legend").getText()).contains("\u2264 An upper bound", "possible Only a bound was measured");
    }

    @Test
    void portsAreRelatedToTheModelsAndThoseNotComparedSayWhy() throws IOException {
        open(varied);
        assertThat(shown(".single-ports tbody tr")).contains("p1 Zn3FP1", "p4 Zn3FP45", "p9 none");
        assertThat(shown(".port-sets tbody tr"))
                .contains("p01 Zn3FPFMul01 Zn3FP0 Zn3FP1 1 yes", "p9 1 no: the set p9 was matched with no resource");
        select("verdict", "ports");
        assertThat(listed()).containsExactly("VMOVMSKPDrr");
        one("#opcodes a").click();
        assertThat(one("#no-ports").getText())
                .endsWith("not compared with the model: the set p9 was matched with no resource.");
        assertThat(Json.of(varied)).contains("\"ports_not_compared\":[\"the set p9 was");
    }

    @Test
    void portsInDoubtAreSaidNotToBeComparedAndWhy() throws IOException {
        open(Records.analysed(
                Runs.HEADER + Runs.withPorts().replace("\"caveats\":[]", "\"caveats\":[\"incomplete\"]")));
        one("#opcodes a").click();
        assertThat(one("#no-ports").getText()).contains("not compared");
        assertThat(one("#detail").getText())
                .contains("the ports 1*p01+1*p45 count as unknown: some readings are missing");
    }

    @Test
    void portsAndIntervalsAreShownWithTheirSource() throws IOException {
        open(small);
        one("#opcodes").findElement(By.linkText("VADDPSrm")).click();
        assertThat(one(".port-usage").getText()).endsWith("1*p01+1*p45, where p01 is Zn3FPFMul01, p45 is Zn3FP45");
        assertThat(texts("#pressure tbody tr")).contains("Zn3FP0 0.50 inferred 0.00", "Zn3FP45 1.00 inferred 1.00");
        assertThat(texts("#pressure td.mismatch")).hasSize(4);
        assertThat(texts("#timeline tbody tr"))
                .contains(
                        "Zn3Load model [0, 1)",
                        "Zn3FPFMul01 inferred from 7.00 (6.50 to 7.50), for 1.00 (0.90 to 1.10)");
    }

    @Test
    void nothingIsCutOnANarrowScreen() throws IOException {
        String overflowing =
                "return [...document.querySelectorAll(arguments[0])].filter((node) => node.scrollWidth > node.clientWidth + 1)"
                        + ".map((node) => node.outerHTML.slice(0, 80))";
        for (int pixels : List.of(400, 1024)) {
            setScreenWidth(pixels);
            open(varied);
            assertThat(browser.executeScript(overflowing, "html, .what, .wide, .card"))
                    .as("at %d", pixels)
                    .isEqualTo(List.of());
            assertThat(width("#findings .what")).isGreaterThan(0.6 * pixels);
            browser.findElement(By.linkText("VADDPSrm")).click();
            one("#timeline");
            assertThat(browser.executeScript(overflowing, "dialog"))
                    .as("at %d", pixels)
                    .isEqualTo(List.of());
        }
    }

    @Test
    void theSearchIsTheFirstStopOfTheKeyboardAndLeadsOnToEachList() throws IOException {
        open(varied);
        press(Keys.TAB, "jne", Keys.TAB, Keys.TAB, Keys.TAB, Keys.ENTER, Keys.TAB);
        assertThat(listed()).containsExactly("JCC_1");
        assertThat(browser.switchTo().activeElement()).isEqualTo(one("#verdict"));
        one("#opcodes a").sendKeys("/");
        press("jmp");
        assertThat(listed()).containsExactly("JMP_1");
    }

    @Test
    void textFromTheInputStaysText() throws IOException {
        open(Records.analysed(Runs.HEADER.replace("Test CPU", HOSTILE)
                + Runs.opcode("IMUL64rr RSI RSI RDI", 1, Runs.path(HOSTILE, 1, "dst", 0, Runs.exact(3, HOSTILE)))
                        .replace("imul64rr", HOSTILE)));
        search(HOSTILE);
        one("#opcodes a").click();
        assertThat(List.of(one("#machine"), one("#detail[open] h2"), one("#figures"), one("#detail details[open] pre")))
                .allMatch(element -> element.getText().contains(HOSTILE));
        assertThat(browser.executeScript("return document.images.length")).isEqualTo(0L);
        assertThat(browser.getTitle()).isEqualTo("Exegete: znver3");
    }

    @Test
    void theDocumentDoesNotGrowWithTheOpcodesOrTheFindings() throws IOException {
        List<Comparison> figures = small.opcodes().getFirst().comparisons();
        Finding.Behaviour wrong = varied.findings().getFirst().behaviours().getFirst();
        open(with(
                small,
                IntStream.range(0, 15_000)
                        .mapToObj(i -> new OpcodeReport(
                                "OP" + i, "OP", null, List.of(), figures, List.of(), List.of(), "", null))
                        .toList(),
                IntStream.rangeClosed(1, 1000)
                        .mapToObj(rank -> finding(rank, Cause.OPCODES, "title", null, null, wrong))
                        .toList()));
        one("#opcodes-pages button:last-child").click();
        one("#findings-pages button:last-child").click();
        assertThat(shown(".pages > span")).containsExactly("11 to 20 of 1,000", "51 to 100 of 15,000");
        assertThat((Long) browser.executeScript("return document.querySelectorAll('*').length"))
                .isLessThan(2500);
        assertThat(search("op14999")).containsExactly("OP14999");
    }
}
