package lib;

import api.Journal;
import dev.classvault.Lifecycle;

/** A library, whose version is the resource beside it in its own JAR or directory. */
public class Text implements Lifecycle {
    public static String version() {
        return Journal.read(Text.class.getResourceAsStream("version.txt"));
    }

    @Override
    public void start() {
        Journal.note(this, "start " + version());
    }

    @Override
    public void stop() {
        Journal.note(this, "stop " + version());
    }
}
