package modular;

import java.lang.module.Configuration;
import java.util.Scanner;
import java.util.ServiceLoader;

/** Says which module it is in, and who signed it. */
public final class Main implements Runnable {
    /** Makes the service. */
    public Main() {}

    /** Runs the service. */
    public static void main(String[] arguments) {
        ServiceLoader.load(Runnable.class).forEach(Runnable::run);
        if (arguments.length > 0) {
            Configuration modules = ModuleLayer.boot().configuration();
            System.out.println(
                    modules.findModule("modular").get().reference().location().get().getPath());
            System.out.println(System.getProperty("jdk.module.path"));
            System.out.println(Main.class.getProtectionDomain().getCodeSource().getLocation());
            System.out.println(Main.class.getSigners().length);
        }
    }

    @Override
    public void run() {
        System.out.println(getClass().getModule());
        System.out.println(new Scanner(getClass().getResourceAsStream("note.txt")).nextLine());
        System.out.println(getClass().getProtectionDomain().getCodeSource().getCodeSigners().length);
    }
}
