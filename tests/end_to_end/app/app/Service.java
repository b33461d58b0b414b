package app;

import java.util.function.Supplier;

/** Found through META-INF/services. */
public final class Service implements Supplier<String> {
    @Override
    public String get() {
        return "served";
    }
}
