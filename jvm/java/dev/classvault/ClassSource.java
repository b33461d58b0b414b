package dev.classvault;

import java.io.IOException;
import java.net.URI;
import java.util.Collection;

/**
 * One JAR's worth of classes and resources, from wherever a program keeps them. Any thread may call
 * it, and several at once.
 *
 * <p>It passes no trust rule, and its classes have no signer. They still cannot enter a signed or
 * sealed package, or a {@code java.} one.
 */
public interface ClassSource {
    /**
     * Names the source, in messages and as a JAR's file name would.
     *
     * @return an absolute URI with no secret in it, such as {@code db:/plugins/greeter.jar}
     */
    URI location();

    /**
     * Lists the files. It is asked once, and any other path is absent. Directories follow from it.
     *
     * @return relative paths with {@code /}, as in a JAR
     */
    Collection<String> paths();

    /**
     * Reads one of the files.
     *
     * @param path one of {@link #paths}
     * @return its bytes
     * @throws IOException if it cannot be read, which is never taken for absence
     */
    byte[] read(String path) throws IOException;
}
