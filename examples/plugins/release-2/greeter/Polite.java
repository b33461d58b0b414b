package greeter;

import example.Greeter;

/** The plugin, in release 2. */
public final class Polite implements Greeter {
    @Override
    public String greet(String name) {
        return "Bonjour, " + name;
    }
}
