package modular.hidden;

import api.Greeter;
import api.Journal;

import dev.classvault.Lifecycle;

import lib.Text;

import words.Words;

import java.util.ServiceLoader;

/** Greets with what the module system lets it do. */
public final class Modular implements Greeter, Lifecycle {
    private Modular() {}

    public static Modular provider() {
        return new Modular();
    }

    @Override
    public String greet() {
        Module own = getClass().getModule();
        return String.join(
                " ",
                Words.hello(),
                own.getName(),
                Text.class.getModule().getName(),
                Journal.read(getClass().getResourceAsStream("text.txt")),
                "providers=" + ServiceLoader.load(own.getLayer(), Greeter.class).stream().count(),
                "sql=" + own.canRead(ModuleLayer.boot().findModule("java.sql").get()),
                "secret=" + makeSecret());
    }

    private static String makeSecret() {
        try {
            return "" + Class.forName("words.secret.Secret").getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            return e.getClass().getSimpleName();
        }
    }
}
