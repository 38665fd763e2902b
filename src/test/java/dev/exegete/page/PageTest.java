package dev.exegete.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.analysis.OpcodeReport;
import dev.exegete.analysis.Records;
import dev.exegete.analysis.Report;
import dev.exegete.analysis.Runs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;

/** Drives the page in headless Chromium, as a file. */
class PageTest {
    private static final String HOSTILE = "</script><img src=x onerror=document.title='run'><!--";

    @TempDir
    static Path folder;

    private static ChromeDriver browser;

    @BeforeAll
    static void start() {
        browser = Browser.start();
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.quit();
        }
    }

    @AfterEach
    void nothingWentWrongOrWasFetched() {
        Browser.assertNothingWentWrongOrWasFetched(browser);
    }

    private static void open(Report report) throws IOException {
        browser.get(Files.writeString(Files.createTempFile(folder, "report", ".html"), Page.of(report))
                .toUri()
                .toString());
    }

    private static Report small() {
        return Records.analysed(Runs.HEADER
                + Runs.withPorts()
                + Runs.opcode(
                        "IMUL64rr RSI RSI RDI", 1, Runs.path("dst", 1, "dst", 0, Runs.exact(12, "imulq %rdi, %rsi")))
                + Runs.opcode("ADD64rr RSI RSI RDI", 0.25));
    }

    private static WebElement one(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    private static List<String> texts(String selector) {
        return browser.findElements(By.cssSelector(selector)).stream()
                .map(element -> element.getText().replaceAll("\\s+", " "))
                .toList();
    }

    private static List<String> listed() {
        return texts("#opcodes tbody td:first-child");
    }

    @Test
    void theTableIsSearchedFilteredAndSorted() throws IOException {
        open(small());
        assertThat(texts("#summary .card").getFirst()).contains("50% of 2 fit", "1 match, 1 mismatch");
        assertThat(
                        browser.executeScript(
                                "const c = document.querySelector('canvas'); return c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some((v, i, d) => i % 4 == 0 && v > d[i + 2] + 100)"))
                .as("a red point")
                .isEqualTo(true);
        assertThat(listed()).containsExactly("ADD64rr", "IMUL64rr", "VADDPSrm", "VADDPSrr");
        one("#opcodes th:nth-child(5) button").click();
        assertThat(listed()).startsWith("VADDPSrm", "IMUL64rr");
        one("#opcodes th:nth-child(5) button").click();
        assertThat(listed()).startsWith("IMUL64rr", "VADDPSrm");
        one("#search").sendKeys("vadd");
        assertThat(listed()).containsExactly("VADDPSrm", "VADDPSrr");
        one("#filter option[value=mismatch]").click();
        assertThat(listed()).containsExactly("VADDPSrm");
    }

    @Test
    void portsInDoubtAreSaidNotToBeComparedAndWhy() throws IOException {
        String doubtful = Runs.withPorts().replace("\"caveats\":[]", "\"caveats\":[\"incomplete\"]");
        open(Records.analysed(Runs.HEADER + doubtful.replaceFirst("\"uops\":1.0", "\"uops\":4.0")));
        one("#findings a").click();
        assertThat(one("#detail .doubts").getText()).contains("VADDPSrm: the ports 1*p01+1*p45 count as unknown");
        one("#detail .names a").click();
        assertThat(one("#no-ports").getText()).contains("not compared");
        assertThat(one("#detail").getText()).contains("some readings are missing");
    }

    @Test
    void aFindingLeadsToItsDraftAndItsOpcodes() throws IOException {
        open(small());
        one("#findings a").click();
        assertThat(one("#detail[open] pre").getText()).contains("let Latency = 12;");
        one("#detail .names a").click();
        assertThat(texts("#figures tbody tr").getFirst())
                .isEqualTo("latency dst \u2192 dst 12.00 11.99 to 12.01 3.00 mismatch");
        assertThat(one("#detail details[open] pre").getText()).isEqualTo("imulq %rdi, %rsi");
        assertThat(one("#command").getText()).isEqualTo("exegete measure IMUL64rr --paths --show-asm");
        one("#detail .close").sendKeys(Keys.ESCAPE);
        assertThat(one("#detail:not([open])").isDisplayed()).isFalse();
    }

    @Test
    void portsAndIntervalsAreShownWithTheirSource() throws IOException {
        open(small());
        browser.findElement(By.linkText("VADDPSrm")).click();
        assertThat(texts("#pressure tbody tr")).contains("Zn3FP0 0.50 inferred 0.00", "Zn3FP45 1.00 inferred 1.00");
        assertThat(texts("#pressure td.mismatch")).hasSize(4);
        assertThat(texts("#timeline tbody tr"))
                .contains(
                        "Zn3Load model [0, 1)",
                        "Zn3FPFMul01 inferred from 7.00 (6.50 to 7.50), for 1.00 (0.90 to 1.10)");
    }

    @Test
    void textFromTheInputStaysText() throws IOException {
        open(Records.analysed(Runs.HEADER.replace("Test CPU", HOSTILE)
                + Runs.opcode("IMUL64rr RSI RSI RDI", 1, Runs.path(HOSTILE, 1, "dst", 0, Runs.exact(3, HOSTILE)))
                        .replace("imul64rr", HOSTILE)));
        one("#opcodes a").click();
        assertThat(List.of(one("#machine"), one("#detail[open] h2"), one("#figures"), one("#detail details[open] pre")))
                .allMatch(element -> element.getText().contains(HOSTILE));
        assertThat(browser.executeScript("return document.images.length")).isEqualTo(0L);
        assertThat(browser.getTitle()).isEqualTo("Exegete: znver3");
    }

    @Test
    void theDocumentDoesNotGrowWithTheOpcodes() throws IOException {
        Report small = small();
        OpcodeReport each = small.opcodes().getFirst();
        open(new Report(
                small.triple(),
                small.cpu(),
                small.llvm(),
                null,
                small.measuredOn(),
                List.of(),
                null,
                0,
                small.summary(),
                List.of(),
                "",
                List.of(),
                small.classes(),
                IntStream.range(0, 15_000)
                        .mapToObj(i -> new OpcodeReport(
                                "OP" + i, "OP", null, List.of(), each.comparisons(), List.of(), List.of(), "", null))
                        .toList(),
                List.of(),
                small.spellings()));
        one("#next").click();
        assertThat(one("#count").getText()).isEqualTo("101 to 200 of 15,000");
        assertThat((Long) browser.executeScript("return document.querySelectorAll('*').length"))
                .isLessThan(2500);
        one("#search").sendKeys("op14999");
        assertThat(listed()).containsExactly("OP14999");
    }
}
