package shop;

import dev.classvault.License;

/** Prints its licence's claims, and whether the licence ends. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.out.println(
                License.of(Main.class)
                        .map(it -> it.claims() + (it.expires().isPresent() ? " ends" : ""))
                        .orElse("no licence"));
    }
}
