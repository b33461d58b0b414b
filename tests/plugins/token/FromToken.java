import dev.classvault.Delegation;
import dev.classvault.License;
import dev.classvault.Packer;
import dev.classvault.VaultClassLoader;
import java.net.URI;
import java.nio.file.Paths;

/** Packs itself with the token's key, and prints the claims of the licence that opens the result. */
public final class FromToken {
    private FromToken() {}

    public static void main(String[] args) throws Exception {
        packer().signWithToken(args[0], Paths.get("key.crt"))
                .timestamp(URI.create(args[1]))
                .writeTo(Paths.get("token.vault"));
        packer().signWithCommand("openssl dgst -sign ca.key", Paths.get("ca.crt"))
                .writeTo(Paths.get("command.vault"));
        try (VaultClassLoader loader =
                VaultClassLoader.builder()
                        .trust(Paths.get("key.crt"))
                        .keyInToken(args[0])
                        .license(Paths.get("license"))
                        .delegation(Delegation.CHILD_FIRST)
                        .add(Paths.get("token.vault"))
                        .build()) {
            System.out.println(License.of(loader.loadClass("FromToken")).get().claims());
        }
    }

    private static Packer packer() {
        return new Packer()
                .add(Paths.get("classes"))
                .reader(Paths.get("keys/reader.pub"))
                .packingSecret(Paths.get("keys/packing.secret"));
    }
}
