package dev.exegete.tablegen;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ListOrderTest {
    @Test
    void aListThatIsFirstUsedLaterDoesNotFitHoweverWellItScores() {
        ListOrder order = new ListOrder(4);
        order.known(1);
        order.unknown(new int[] {0, 5, 8, 9}, 0);
        order.known(2);
        order.known(3);
        assertThat(order.fitting()).containsExactly(List.of(2));
    }

    @Test
    void aListThatNoOtherOpcodeCanHaveBroughtInIsTheFamilys() {
        ListOrder order = new ListOrder(4);
        order.known(1);
        order.unknown(new int[] {0, 9, 8, 0}, 0);
        order.known(3);
        order.unknown(new int[] {0, 9, 8, 0}, 0);
        assertThat(order.fitting()).containsExactly(List.of(2), List.of(1));
    }

    @Test
    void listsWithinTheSlackFitTooAndTheLikeliestIsFirst() {
        ListOrder order = new ListOrder(4);
        IntStream.rangeClosed(1, 3).forEach(order::known);
        order.unknown(new int[] {0, 7, 8, 9}, 1);
        assertThat(order.fitting()).containsExactly(List.of(3, 2));
    }

    @Test
    void anOrderThatNoChoiceMeetsRulesNothingOut() {
        ListOrder order = new ListOrder(4);
        order.unknown(new int[] {0, 9, 0, 0}, 0);
        order.known(3);
        assertThat(order.fitting()).containsExactly(List.of(0, 1, 2, 3));
    }
}
