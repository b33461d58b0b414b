package greeter;

import example.Greeter;

/** The plugin, in release 1. */
public final class Polite implements Greeter {
    @Override
    public String greet(String name) {
        return "Hello, " + name;
    }
}
