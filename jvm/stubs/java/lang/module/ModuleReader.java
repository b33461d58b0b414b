package java.lang.module;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.Stream;

public interface ModuleReader {
    Optional<URI> find(String name);

    Optional<InputStream> open(String name) throws IOException;

    Optional<ByteBuffer> read(String name) throws IOException;

    Stream<String> list();

    void close();
}
