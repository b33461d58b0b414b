package example;

import org.springframework.stereotype.Component;

/** A bean of the host, which plugins have injected. */
@Component
public class Punctuation {
    /** Joins a salutation and a name. */
    public String join(String salutation, String name) {
        return salutation + ", " + name;
    }
}
