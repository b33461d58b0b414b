package shop.stock;

import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

/** The stock. */
public interface Products extends JpaRepository<Product, Long> {
    /** All products, by name. */
    List<Product> findAllByOrderByName();
}
