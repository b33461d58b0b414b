package dev.classvault.internal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A builder's settings on their way to Rust, which checks them: keys and values, in turn. */
public final class Settings {
    private final List<String> words = new ArrayList<>();

    /** Starts with none. */
    public Settings() {}

    /**
     * Adds a setting.
     *
     * @param key its name
     * @param value its value; null adds nothing
     */
    public void add(String key, String value) {
        if (value != null) {
            words.add(key);
            words.add(value);
        }
    }

    /**
     * Adds a setting that is a path.
     *
     * @param key its name
     * @param value a path in the default file system
     */
    public void add(String key, Path value) {
        add(key, value.toFile().getAbsolutePath());
    }

    /**
     * Gives the settings as Rust takes them.
     *
     * @return keys and values, in turn
     */
    public String[] toArray() {
        return words.toArray(new String[0]);
    }
}
