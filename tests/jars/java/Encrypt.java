import java.security.Provider;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts a block of zeros with a cipher that only BouncyCastle has. */
public final class Encrypt {
    private Encrypt() {}

    /** Takes no arguments. */
    public static void main(String[] arguments) throws Exception {
        Class<?> type = Class.forName("org.bouncycastle.jce.provider.BouncyCastleProvider");
        Provider provider = (Provider) type.getConstructor().newInstance();
        Cipher cipher = Cipher.getInstance("Twofish/ECB/NoPadding", provider);
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "Twofish"));
        System.out.println(HexFormat.of().formatHex(cipher.doFinal(new byte[16])));
    }
}
