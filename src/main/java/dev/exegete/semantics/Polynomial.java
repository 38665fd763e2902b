package dev.exegete.semantics;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A constant, plus products of named values so many times. A factor may be a fraction, as in an eighth of a count.
 *
 * @param terms by the sorted names of each product
 */
public record Polynomial(Map<List<String>, Double> terms, long constant) {
    /** What is left of a count in its sign bit, or of two terms that cancel, is nothing. */
    private static final double NOTHING = 1e-9;

    public static Polynomial of(long constant) {
        return new Polynomial(Map.of(), constant);
    }

    public static Polynomial of(String name) {
        return new Polynomial(Map.of(List.of(name), 1.0), 0);
    }

    private static Polynomial of(Stream<Map.Entry<List<String>, Double>> terms, long constant) {
        Map<List<String>, Double> sum = new HashMap<>();
        terms.forEach(term -> sum.merge(term.getKey(), term.getValue(), Double::sum));
        Double plain = sum.remove(List.<String>of());
        sum.values().removeIf(factor -> Math.abs(factor) < NOTHING);
        return new Polynomial(sum, constant + (plain == null ? 0 : Math.round(plain)));
    }

    public Polynomial plus(Polynomial other) {
        return of(Stream.concat(terms.entrySet().stream(), other.terms.entrySet().stream()), constant + other.constant);
    }

    public Polynomial minus(Polynomial other) {
        return plus(other.times(of(-1)));
    }

    public Polynomial times(Polynomial other) {
        Stream<Map.Entry<List<String>, Double>> products = terms.entrySet().stream()
                .flatMap(one -> other.terms.entrySet().stream()
                        .map(next ->
                                Map.entry(product(one.getKey(), next.getKey()), one.getValue() * next.getValue())));
        return of(products, constant * other.constant)
                .plus(scaled((double) other.constant))
                .plus(other.scaled((double) constant));
    }

    private static List<String> product(List<String> one, List<String> other) {
        return Stream.concat(one.stream(), other.stream()).sorted().toList();
    }

    /** Its terms so many times, without its constant. */
    public Polynomial scaled(double factor) {
        return of(terms.entrySet().stream().map(term -> Map.entry(term.getKey(), term.getValue() * factor)), 0);
    }

    public Polynomial with(long otherConstant) {
        return new Polynomial(terms, otherConstant);
    }

    /** Its quotient by one product, if all of it has that as a factor. */
    public Optional<Polynomial> over(List<String> product) {
        Map<List<String>, Double> quotient = new HashMap<>();
        for (var term : terms.entrySet()) {
            List<String> rest = new ArrayList<>(term.getKey());
            product.forEach(rest::remove);
            if (rest.size() + product.size() != term.getKey().size()) {
                return Optional.empty();
            }
            quotient.put(rest, term.getValue());
        }
        return constant == 0 ? Optional.of(of(quotient.entrySet().stream(), 0)) : Optional.empty();
    }

    /** With other values for some names. */
    public Polynomial replace(Map<String, Polynomial> values) {
        Polynomial sum = of(constant);
        for (var term : terms.entrySet()) {
            Polynomial product = term.getKey().stream()
                    .map(name -> values.getOrDefault(name, of(name)))
                    .reduce(of(1), Polynomial::times);
            sum = sum.plus(product.scaled(term.getValue()).with(Math.round(product.constant * term.getValue())));
        }
        return sum;
    }

    /** The terms that outgrow the others as all values grow. */
    public Polynomial leading() {
        return of(terms.entrySet().stream().filter(term -> !isOutgrown(term.getKey())), 0);
    }

    private boolean isOutgrown(List<String> product) {
        return terms.keySet().stream().anyMatch(other -> other.size() > product.size() && other.containsAll(product));
    }

    public boolean isConstant() {
        return terms.isEmpty();
    }

    public int degree() {
        return terms.keySet().stream().mapToInt(List::size).max().orElse(0);
    }

    public Set<String> names() {
        return terms.keySet().stream().flatMap(List::stream).collect(Collectors.toCollection(TreeSet::new));
    }

    /** How many times it has a name alone. */
    public double factor(String name) {
        return terms.getOrDefault(List.of(name), 0.0);
    }

    /** Equal values are spelled alike. */
    @Override
    public String toString() {
        Stream<String> products = terms.entrySet().stream()
                .map(term -> (term.getValue() == 1 ? "" : term.getValue().floatValue() + "*")
                        + String.join("*", term.getKey()))
                .sorted();
        return Stream.concat(
                        products,
                        Stream.of(constant).filter(plain -> plain != 0).map(String::valueOf))
                .collect(Collectors.joining("+"));
    }
}
