import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class SampleTest {
  @Test
  void countsLetters() {
    assertEquals("letters: 3", new Sample(List.of("a", "bc")).describe());
  }
}
