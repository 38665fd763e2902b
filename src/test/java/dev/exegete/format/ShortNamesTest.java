package dev.exegete.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.exegete.measurement.LoopResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShortNamesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "void std::sort<int*, std::less<int>>(int*, int*) | std::sort",
                "std::pair<int, long> a::Box<int, (char)1>::get<2>(void (*)(int)) const | a::Box::get",
                "(anonymous namespace)::name[abi:cxx11](int) (.isra.0) | name.isra.0",
                "bool operator<<int>(Box<int>, int) | operator<",
                "Out& operator<<<int>(Out&, Box<int>) | operator<<",
                "Box<int>::operator()(int) const | Box::operator()",
                "Box<int>::operator->() | Box::operator->",
                "Box<int>::operator unsigned long() const | Box::operator unsigned long",
                "f(int)::'lambda'(long)::operator()(long) const | f(int)::'lambda'(long)::operator()",
                "demo::sum::h0123456789abcdef | demo::sum",
                "_$LT$demo..S$LT$u32$GT$$u20$as$u20$demo..Total$GT$::total::h0123456789abcdef | demo::S::total",
                "core::slice::_$LT$impl$u20$$u5b$T$u5d$$GT$::sort::h0123456789abcdef | core::slice::sort",
                "core::sort::<alloc::string::String, fn(u8) -> bool>::{closure#0} | core::sort::{closure#0}",
                "a>)<( | a>)"
            })
    void aNameKeepsItsScopeAndNoMore(String demangled, String bare) {
        assertThat(ShortNames.bare(demangled)).isEqualTo(bare);
    }

    @Test
    void namesGrowOnlyUntilTheyDiffer() {
        Map<String, String> demangled = Map.of(
                "a", "alone(std::vector<int>)",
                "b", "sum(std::vector<int> const&)",
                "c", "sum(int*, int)",
                "d", "int dot<int>(Box<int>)",
                "e", "long dot<long>(Box<long>)",
                "f", "Box::Box()",
                "g", "Box::Box()",
                "h", "norm(std::vector<float, std::allocator<float>>)",
                "i", "norm(std::vector<double, std::allocator<double>>)",
                "j", "plain(int)");
        List<LoopResult.Site> sites = new ArrayList<>(List.of(site("plain", null)));
        demangled.forEach((symbol, name) -> sites.addAll(List.of(site(symbol, name), site(symbol, name))));
        assertThat(ShortNames.of(sites))
                .isEqualTo(Map.of(
                        "a", "alone",
                        "b", "sum(std::vector const&)",
                        "c", "sum(int*, int)",
                        "d", "dot<int>",
                        "e", "dot<long>",
                        "h", "norm(std::vector<float>)",
                        "i", "norm(std::vector<double>)",
                        "j", "plain(int)"));
    }

    private static LoopResult.Site site(String symbol, @Nullable String demangled) {
        return new LoopResult.Site(symbol, demangled, "0x0", 0, true, null, null);
    }
}
