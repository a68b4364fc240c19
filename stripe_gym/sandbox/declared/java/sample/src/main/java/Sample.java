import java.util.List;

/** It uses enough of the language to load the parts of the compiler that an app needs. */
record Sample(List<String> words) {
  enum Size { EMPTY, SOME }

  String describe() {
    try {
      var size = words.isEmpty() ? Size.EMPTY : Size.SOME;
      return switch (size) {
        case EMPTY -> "none";
        case SOME -> "letters: " + words.stream().map(String::length).reduce(0, (a, b) -> a + b);
      };
    } catch (RuntimeException error) {
      return error.getMessage();
    }
  }
}
