package greeter;

import example.Greeter;
import example.Punctuation;

import jakarta.annotation.PreDestroy;

import org.springframework.beans.factory.annotation.Value;

/** A provider that Spring makes, from a bean of the host and a setting of the plugin. */
public class Polite implements Greeter {
    private final Punctuation punctuation;
    private final String salutation;

    /** Spring calls this. */
    public Polite(Punctuation punctuation, @Value("${salutation}") String salutation) {
        this.punctuation = punctuation;
        this.salutation = salutation;
    }

    @Override
    public String greet(String name) {
        return punctuation.join(salutation, name);
    }

    @PreDestroy
    void close() {
        System.out.println("closing");
    }
}
