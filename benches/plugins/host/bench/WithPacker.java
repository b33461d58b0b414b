package bench;

import dev.classvault.Packer;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Takes {@code INPUT VAULT KEYS}, and packs the first as the second. */
public final class WithPacker {
    private WithPacker() {}

    public static void main(String[] args) throws Exception {
        Path keys = Paths.get(args[2]);
        new Packer()
                .add(Paths.get(args[0]))
                .signWith(keys.resolve("signer.key"), keys.resolve("signer.crt"))
                .reader(keys.resolve("reader.pub"))
                .writeTo(Paths.get(args[1]));
    }
}
