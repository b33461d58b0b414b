package database;

import api.Greeter;

import dev.classvault.Lifecycle;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Greets from a database, whose driver it neither registers nor removes. */
public class Query implements Greeter, Lifecycle {
    @Override
    public String greet() {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:");
                ResultSet row = connection.createStatement().executeQuery("select 6 * 7")) {
            row.next();
            return row.getString(1);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
