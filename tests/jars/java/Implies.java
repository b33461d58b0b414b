import java.security.Permission;
import java.security.Permissions;
import java.util.ArrayList;
import java.util.List;

/** For each two of the permissions given as "class|target|actions", prints whether one implies the other. */
final class Implies {
    private Implies() {}

    public static void main(String[] arguments) throws Exception {
        List<Permission> all = new ArrayList<>();
        for (String argument : arguments) {
            String[] parts = argument.split("\\|", -1);
            Class<? extends Permission> type = Class.forName(parts[0]).asSubclass(Permission.class);
            all.add(type.getConstructor(String.class, String.class).newInstance(parts[1], parts[2]));
        }
        for (Permission held : all) {
            Permissions domain = new Permissions();
            domain.add(held);
            for (Permission wanted : all) {
                System.out.println(domain.implies(wanted));
            }
        }
    }
}
