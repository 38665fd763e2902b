package dev.exegete.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.exegete.Profiles;
import dev.exegete.measurement.Bottleneck;
import dev.exegete.measurement.Diagnosis;
import dev.exegete.measurement.LoopResult;
import dev.exegete.measurement.Observation;
import dev.exegete.measurement.Profile;
import dev.exegete.measurement.ProgramResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** Drives the pages of a profile and of loops in headless Chromium, as files. */
class ProfilePageTest extends InBrowser {
    private static final String HOSTILE = "\"></script><img src=x onerror=document.title='run'>{{style}}<!--";

    private static final String SUM = "#flame g[name='loop at 0x2030'] rect";

    /** The graph's labels come last. */
    private static void open(Profile profile) throws IOException {
        open(ProfilePage.of(profile));
        one(".d3-flame-graph-label:not(:empty)");
    }

    private static List<String> listed() {
        return texts(".loop:not([hidden]) .name b");
    }

    @Test
    void theLoopWithMostToGainShowsItsCausesAndItsSourceBesideItsCode() throws IOException {
        open(Profiles.demo());
        assertThat(texts("#summary .card"))
                .contains(
                        "In loops 81.0% 81.0% in loops, 12.0% outside loops, 5.0% in the kernel, 2.0% unexplained",
                        "Most to gain 47.0% of the run lookup, demo.c:11: cache-misses");
        assertThat(texts(".loop[open] .name b")).containsExactly("lookup");
        assertThat(width("#loop2 .parts .misses") / width("#loop2 .parts")).isCloseTo(30.0 / 81, within(0.01));
        assertThat(width("#loop2 .parts .branches") / width("#loop2 .parts")).isCloseTo(12.0 / 81, within(0.01));
        assertThat(texts("#loop2 .finding").getFirst())
                .contains("128 MiB", "saves 30.0% of the run", "Remedy: make the data");
        assertThat(texts("#loop2 .blamed"))
                .containsExactly(
                        "33.00% 1.00 0x1103 movq (%rdi,%rdx,8), %rdx misses",
                        "9.00% 1.00 0x110a je 0x1110 mispredicted");
        assertThat(texts("#loop2 .step.cold")).containsExactly("4.00% 0.40 0x110c imulq %rdx, %rax");
        WebElement source = one("#loop2 .group:has(.blamed) .source");
        assertThat(source.getText()).isEqualTo("long value = table[keys[i]]; demo.c:12, inlined from slot");
        assertThat(source.getRect().getY())
                .isEqualTo(one("#loop2 .step.hot").getRect().getY());
        assertThat(texts("#outside tbody tr")).containsExactly("12.0% parse libtext.so");
        assertThat(browser.getPageSource()).contains("Mike Bostock", "Martin Spier", "Apache License");
    }

    @Test
    void theSearchAndTheOrderOutliveAReload() throws IOException {
        open(Profiles.demo());
        assertThat(listed()).containsExactly("main", "lookup", "sum", "tiny");
        one("#order [value=cycles]").click();
        assertThat(listed()).startsWith("sum", "lookup");
        one("#order [value=own]").click();
        assertThat(listed()).startsWith("lookup", "sum");
        one("#search").sendKeys("IMULQ table[");
        browser.navigate().refresh();
        assertThat(listed()).containsExactly("lookup");
        assertThat(one("#count").getText()).isEqualTo("1 of 4");
        assertThat(one("#order").getDomProperty("value")).isEqualTo("own");
    }

    @Test
    void aLoopInTheFlameGraphLeadsToItsDetailsThoughTheSearchHidesIt() throws IOException {
        open(Profiles.demo());
        one(SUM + "[width]");
        assertThat(width(SUM) / width("#flame svg")).isCloseTo(0.3, within(0.01));
        one("#search").sendKeys("tiny");
        one(SUM).click();
        assertThat(one("#loop3[open] .details").getText()).contains("70.00", "Runs within main");
        one("#loop3 a").click();
        assertThat(one("#loop1[open] .details").getText()).contains("Holds lookup, demo.c:11; sum");
    }

    @Test
    void theKeyboardReachesAllOfIt() throws IOException {
        open(Profiles.demo());
        press(Keys.TAB, Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.RIGHT, Keys.DOWN);
        assertThat(one("#frame").getText()).isEqualTo("loop at 0x2030: 30.0% of the run");
        press(Keys.TAB);
        assertThat(browser.switchTo().activeElement()).isEqualTo(one("#search"));
        one("#flame").sendKeys(Keys.ENTER);
        one("#loop3[open] summary:focus");
        press("/", "tiny", Keys.TAB, Keys.TAB, Keys.ENTER);
        assertThat(one("#loop4[open] .details").getText()).contains("no copy ran it");
    }

    @Test
    void itFitsANarrowScreenInEitherScheme() throws IOException {
        List<String> backgrounds = new ArrayList<>();
        setScreenWidth(400);
        open(Profiles.demo("a_very_long_name_".repeat(12)));
        assertThat(browser.executeScript(
                        "return [innerWidth, ...[document.documentElement, document.querySelector('#loop2 .code')]"
                                + ".map((node) => node.scrollWidth - node.clientWidth)]"))
                .isEqualTo(List.of(400L, 0L, 0L));
        assertThat(width("#flame svg")).isBetween(300.0, 400.0);
        for (String scheme : List.of("dark", "light")) {
            browser.executeCdpCommand(
                    "Emulation.setEmulatedMedia",
                    Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
            backgrounds.add(one("body").getCssValue("background-color"));
            backgrounds.add(one("#flame rect").getCssValue("fill"));
        }

        assertThat(backgrounds).doesNotHaveDuplicates();
    }

    @Test
    void namesFromTheProgramStayText() throws IOException {
        open(Profiles.demo(HOSTILE));
        assertThat(List.of("#loop2 .name", "#loop2 .code", "#summary", ".remark", "#flame"))
                .allMatch(
                        selector -> one(selector).getDomProperty("textContent").contains(HOSTILE));
        assertThat(browser.executeScript("return document.images.length")).isEqualTo(0L);
        assertThat(browser.getTitle()).isEqualTo("Exegete: ./demo 'a b'");
    }

    @Test
    void aRunWithoutSamplesSaysSo() throws IOException {
        var program = new ProgramResult(
                List.of("true"),
                0,
                0,
                null,
                0,
                0,
                0,
                List.of(),
                new ProgramResult.Frame("all", null, 0, List.of()),
                List.of());
        open(ProfilePage.of(new Profile(Profiles.HEADER, program, List.of())));
        assertThat(one("#frame:not(:empty)").getText()).isEqualTo("The run has no sample.");
        assertThat(one("#count").getText()).isEqualTo("0 of 0");
    }

    @Test
    void aLongLoopShowsOnlyWhatRanAndCountsTheRest() throws IOException {
        List<Observation.Step> code = IntStream.range(0, 5000)
                .mapToObj(at -> new Observation.Step(at, "step " + at, null, at == 1000 ? 9 : 0, null, false))
                .toList();
        LoopResult loop = Profiles.loop(
                Profiles.plain("run", 9, 9, null).site(),
                null,
                null,
                new Observation(9, null, null, null, null, null, code, List.of()));
        open(new Profile(Profiles.HEADER, Profiles.demo().program(), List.of(loop)));
        assertThat(texts(".group:not(.titles)"))
                .containsExactly("1000 more without a sample", "9.00% 0x3e8 step 1000 3999 more without a sample");
    }

    @Test
    void aCauseThatIsOnlyASentenceStandsInItsLoopsRow() throws IOException {
        String sentence = "throughput of div, 0x129; without it 1.71 cycles";
        LoopResult plain = Profiles.plain("f", 0, 0, Profiles.cycles(7));
        Diagnosis diagnosis = Diagnosis.of(new Bottleneck.Stated(sentence));
        var loop = new LoopResult(plain.site(), plain.iteration(), "L1", null, diagnosis, null, List.of());
        open(LoopsPage.of(Profiles.header("loops", "Maker-1-2"), List.of(loop)));
        assertThat(one(".loop .cause").getText()).isEqualTo(sentence);
        assertThat(one(".loop .parts .left").getDomAttribute("title")).isEqualTo(sentence);
    }

    @Test
    void loopsThatRanAloneHaveTheSameLayoutWithoutAGraph() throws IOException {
        List<LoopResult> loops = IntStream.range(0, 2)
                .mapToObj(depth -> new LoopResult(
                        new LoopResult.Site("f", null, "0x1" + depth, depth, depth == 1, null, null),
                        Profiles.plain("f", 0, 0, Profiles.cycles(2 + depth)).iteration(),
                        "L1",
                        null,
                        Diagnosis.of(new Bottleneck.Denormals(1)),
                        null,
                        List.of(new LoopResult.Line("0x10", "mulsd " + depth, true, null))))
                .toList();
        String page = LoopsPage.of(Profiles.header("loops", "Maker-1-2"), loops);
        assertThat(page).doesNotContain("Mike Bostock");
        open(page);
        assertThat(one("h1").getText()).isEqualTo("Loops of demo");
        assertThat(texts("#summary .large")).containsExactly("2 of 2", "3.00 cycles", "denormals");
        one("#order [value=cycles]").click();
        assertThat(texts(".loop .name")).containsExactly("f 0x11 inner loop, 1 deep", "f 0x10 outer loop");
        assertThat(texts(".blamed")).containsExactly("0x10 mulsd 1 critical", "0x10 mulsd 0 critical");
        assertThat(texts(".loop .cycles")).containsExactly("3.00 cycles", "2.00 cycles");
        assertThat(one("#loop2 .name b").getRect().getX())
                .isGreaterThan(one("#loop1 .name b").getRect().getX());
        one("#search").sendKeys("outer");
        assertThat(texts(".loop:not([hidden]) .facts div")).contains("cycles 2.00 \u00b10.13");
    }
}
