package bench;

import java.nio.file.Files;
import java.nio.file.Paths;

/** Loads and links each class that a file names, initialises none, and prints how many linked. */
public final class Link {
    private Link() {}

    public static void main(String[] args) throws Exception {
        int linked = 0;
        for (String name : Files.readAllLines(Paths.get(args[0]))) {
            try {
                // HotSpot links a class before it lists any of its members.
                Link.class.getClassLoader().loadClass(name).getConstructors();
                linked++;
            } catch (NoClassDefFoundError absent) {
                // Not counted: it needs an optional library.
            }
        }
        System.out.println(linked);
    }
}
