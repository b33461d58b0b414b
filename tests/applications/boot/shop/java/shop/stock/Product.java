package shop.stock;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** Something for sale. */
@Entity
public class Product {
    @Id private long id;
    private String name;

    /** Its number. */
    public long getId() {
        return id;
    }

    /** Its name. */
    public String getName() {
        return name;
    }
}
