package app;

import api.Greeter;
import api.Journal;
import dev.classvault.Lifecycle;
import lib.Text;

/** Greets with the version of the library that it got. */
public class UsesLib implements Greeter, Lifecycle {
    @Override
    public String greet() {
        return "app on " + Text.version();
    }

    @Override
    public void start() {
        Journal.note(this, "start " + greet());
    }

    @Override
    public void stop() {
        Journal.note(this, "stop " + greet());
    }
}
