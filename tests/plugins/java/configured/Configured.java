package configured;

import api.Greeter;

import dev.classvault.Lifecycle;
import dev.classvault.PluginContext;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Greets with what its context gave, and with how often it has started. */
public class Configured implements Greeter, Lifecycle {
    private String text;

    public Configured() {
        this("plain");
    }

    public Configured(String origin) {
        text = origin;
    }

    @Override
    public void start(PluginContext context) throws IOException {
        text += " " + context.settings() + " " + context.service(CharSequence.class);
        Path starts = context.dataDirectory().resolve("starts");
        Files.write(starts, new byte[1], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        text += " " + Files.size(starts);
    }

    @Override
    public String greet() {
        return text;
    }
}
