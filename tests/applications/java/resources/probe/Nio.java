package probe;

import static probe.Main.LOADER;
import static probe.Main.ROOT;
import static probe.Main.digest;
import static probe.Main.print;

import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.stream.Stream;

final class Nio {
    private Nio() {}

    static void probe() throws Exception {
        URI file = LOADER.getResource("data/plain.txt").toURI();
        try (FileSystem zip = FileSystems.newFileSystem(file, Collections.emptyMap())) {
            walk(Paths.get(file).getParent());
            print("absent", () -> Files.size(zip.getPath("data/absent")));
        }
        Path jar = Paths.get(ROOT.toURI());
        print("JAR", () -> jar.getFileName() + " " + Files.isRegularFile(jar));
        print("length", () -> Files.size(jar) == ROOT.openConnection().getContentLengthLong());
        try (FileSystem zip = FileSystems.newFileSystem(jar, (ClassLoader) null)) {
            // From a vault, the real path is a directory of the entries.
            Path real = jar.toRealPath();
            walk((Files.isDirectory(real) ? real : zip.getPath("/")).resolve("data/deep"));
        }
        try (FileChannel channel = FileChannel.open(jar)) {
            ByteBuffer mark = ByteBuffer.allocate(4);
            print("end", () -> channel.read(mark, channel.size() - 22) + " " + mark.getInt(0));
            print("past the end", () -> channel.read(ByteBuffer.allocate(1), channel.size()));
        }
        arithmetic(jar.getFileSystem());
    }

    private static void walk(Path top) throws Exception {
        try (Stream<Path> all = Files.walk(top)) {
            for (Path path : all.filter(Files::isRegularFile).sorted().toArray(Path[]::new)) {
                String time = Files.getLastModifiedTime(path).toString();
                String content = digest(Files.newInputStream(path));
                print(top.relativize(path).toString(), () -> Files.size(path) + time + content);
            }
        }
    }

    private static void arithmetic(FileSystem system) throws Exception {
        String[] texts = {"", "/", "a", "a/b", "/a/b/", "/ab", "/a//b/c"};
        for (String text : texts) {
            Path a = system.getPath(text);
            print(text, () -> a.getParent() + " " + a.getFileName() + " " + a.getNameCount());
            print(text, () -> a.resolve("../../x/./y").normalize());
            for (String other : texts) {
                Path b = system.getPath(other);
                print(other, () -> a.resolve(b) + " " + a.startsWith(b) + " " + a.endsWith(b));
                print(other, () -> a.isAbsolute() == b.isAbsolute() ? a.relativize(b) : null);
            }
        }
    }
}
