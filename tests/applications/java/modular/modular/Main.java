package modular;

import java.util.Scanner;
import java.util.ServiceLoader;

/** Says which module it is in, and who signed it. */
public final class Main implements Runnable {
    /** Makes the service. */
    public Main() {}

    /** Runs the service. */
    public static void main(String[] arguments) {
        ServiceLoader.load(Runnable.class).forEach(Runnable::run);
    }

    @Override
    public void run() {
        System.out.println(getClass().getModule());
        System.out.println(new Scanner(getClass().getResourceAsStream("note.txt")).nextLine());
        System.out.println(getClass().getProtectionDomain().getCodeSource().getCodeSigners().length);
    }
}
