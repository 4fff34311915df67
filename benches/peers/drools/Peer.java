import static org.drools.model.PatternDSL.alphaIndexedBy;
import static org.drools.model.PatternDSL.betaIndexedBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.drools.model.Index.ConstraintType;
import org.drools.model.PatternDSL.PatternDef;
import org.drools.model.Variable;
import org.drools.model.functions.Function1;

/**
 * Runs a workload on Drools until the JIT is warm, and prints the best time and the result as JSON.
 *
 * <p>usage: Peer WORKLOAD INPUT, where INPUT is the output of the workload's program with `--side input`
 */
public class Peer {
  /** The result is JSON. */
  record Sample(double seconds, String result) {}

  interface Workload {
    Sample run();
  }

  /** A field, with the number by which Drools knows it in indexes. Unique within a class. */
  record Field<T, V>(int number, Class<V> type, Function1<T, V> get) {}

  /** An indexed test against a constant. Tests with the same name share a node. */
  static <T, V> PatternDef<T> is(PatternDef<T> pattern, Field<T, V> field, V value) {
    Function1<T, V> get = field.get;
    return pattern.expr(
        name(pattern, field) + "==" + value,
        fact -> value.equals(get.apply(fact)),
        alphaIndexedBy(field.type, ConstraintType.EQUAL, field.number, get, value));
  }

  /** An indexed join on equality. */
  static <T, U, V> PatternDef<T> join(
      PatternDef<T> pattern, Field<T, V> field, Variable<U> earlier, Field<U, V> earlierField) {
    Function1<T, V> right = field.get;
    Function1<U, V> left = earlierField.get;
    return pattern.expr(
        name(pattern, field) + "==" + earlier.getName() + "." + earlierField.number,
        earlier,
        (fact, other) -> right.apply(fact).equals(left.apply(other)),
        betaIndexedBy(field.type, ConstraintType.EQUAL, field.number, right, left, field.type));
  }

  private static String name(PatternDef<?> pattern, Field<?, ?> field) {
    return pattern.getFirstVariable().getType().getSimpleName() + "." + field.number;
  }

  static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  public static void main(String[] arguments) throws Exception {
    List<String[]> rows =
        Files.readAllLines(Path.of(arguments[1])).stream().map(line -> line.split(",")).toList();
    Workload workload =
        switch (arguments[0]) {
          case "manners" -> new Manners(rows);
          case "churn" -> new Churn(rows);
          case "request" -> new Request(rows);
          case "window" -> new Window(rows);
          default -> throw new IllegalArgumentException("no workload " + arguments[0]);
        };
    // At least three runs and five seconds. A run that takes a minute warms itself.
    long start = System.nanoTime();
    Sample best = workload.run();
    for (int runs = 1; secondsSince(start) < (runs < 3 ? 60 : 5); runs++) {
      Sample sample = workload.run();
      if (!sample.result.equals(best.result)) throw new IllegalStateException("results differ");
      if (sample.seconds < best.seconds) best = sample;
    }
    System.out.println("{\"seconds\": " + best.seconds + ", \"result\": " + best.result + "}");
  }
}
